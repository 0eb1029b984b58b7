import { unwrapped } from '../forms/pasted.js'
import { searchPath } from '../paths.js'

/** Whatever was typed goes to the search's page, which has the room to say what is wrong with it. */
function search(event: SubmitEvent) {
  event.preventDefault()
  const form = event.currentTarget as HTMLFormElement
  // Back can bring this page out of the browser's cache as it was left, with the next search's text over its results.
  addEventListener('pagehide', () => form.reset(), { once: true })
  location.assign(searchPath(unwrapped(`${new FormData(form).get('q')}`)))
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
