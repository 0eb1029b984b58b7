import { render } from 'preact'

render(<h1>Earmark</h1>, document.body)
