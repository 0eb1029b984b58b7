export const BlankNotice = () => (
  <p class="notice">This wallet is blank: nothing has been written to it. If you expected more, check the id’s case.</p>
)
