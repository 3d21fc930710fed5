// JupyterLab's layout is for a desk. On a phone it would leave a notebook two letters a line.
const NARROW = "(max-width: 760px)";
const SHOW_FILES = ["filebrowser:go-to-path", "filebrowser:open-path"]; // as a link is followed
const PLOTS_SCROLL = `
  .jp-OutputArea .js-plotly-plot { min-width: 640px; }
  .jp-OutputArea :has(> .js-plotly-plot) { overflow-x: auto; }`;

/** Put away the list of files when a file opens, and let plots keep their width.
 * @param {any} app */
export function fitToPhone(app) {
  const makeRoom = () => matchMedia(NARROW).matches && app.shell.collapseLeft();
  /** @param {unknown} _ @param {{id: string, result: Promise<unknown>}} command */
  const executed = (_, { id, result }) => SHOW_FILES.includes(id) && result.then(makeRoom);
  app.commands.commandExecuted.connect(executed);
  app.shell.currentPathChanged.connect(makeRoom);
  app.restored.then(makeRoom);
  const style = { media: NARROW, textContent: PLOTS_SCROLL };
  document.head.append(Object.assign(document.createElement("style"), style));
}
