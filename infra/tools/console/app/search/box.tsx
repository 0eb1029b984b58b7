import { unwrapped } from '../forms/pasted.js'
import { searchPath } from '../paths.js'

/** Whatever was typed goes to the search's page, which has the room to say what is wrong with it. */
function search(event: SubmitEvent) {
  event.preventDefault()
  location.assign(searchPath(unwrapped(`${new FormData(event.currentTarget as HTMLFormElement).get('q')}`)))
}

export const SearchBox = ({ text }: { text: string }) => (
  <search>
    <form onSubmit={search}>
      <input
        type="search"
        name="q"
        aria-label="Wallet, order or reference"
        placeholder="Wallet, order or reference"
        defaultValue={text}
        required
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
      />
      <button type="submit">Search</button>
    </form>
  </search>
)

export const searchedText = (): string => unwrapped(new URLSearchParams(location.search).get('q') ?? '')
