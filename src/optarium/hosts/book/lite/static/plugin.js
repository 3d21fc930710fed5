// What we add to JupyterLab. It opens no document until `activate` has finished.
import { HandedOut } from "./handed-out.js";
import { fitToPhone } from "./phone.js";
import { savePromptly } from "./saving.js";

const INTERRUPTS = ["notebook:interrupt-kernel", "kernelmenu:interrupt"];

/** @param {import("./handed-out.js").Edition} edition */
export const plugin = (edition) => ({
  id: "optarium:labs",
  autoStart: true,
  /** @param {any} app */
  async activate(app) {
    const files = new HandedOut(app.serviceManager.contents, edition, await pageDrafts(edition));
    addFreshCopy(app, files);
    offerRestart(app);
    keepPathInAddress(app);
    fitToPhone(app);
    for (const factory of ["Notebook", "Editor"]) {
      app.docRegistry.addWidgetExtension(factory, {
        /** @param {any} _ @param {any} context */
        createNew(_, context) {
          savePromptly(context, app.serviceManager.contents);
          context.ready.then(() => files.opened(context.path)).then(tellOfEdition);
        },
      });
    }
    await Promise.all([files.update(), filesReachPython()]);

    /** @param {boolean} isBehind */
    function tellOfEdition(isBehind) {
      const message = "The site has a newer version of this lab. Yours is kept as it is.";
      if (isBehind) notify(app, message, "Open a fresh copy", "optarium:fresh-copy");
    }
  },
});

/** @param {{root: string}} edition */
async function pageDrafts({ root }) {
  return (await import(new URL("../_static/optarium/drafts.js", root).href)).allDrafts();
}

/** A kernel that starts before the service worker does cannot see the student's files. */
function filesReachPython() {
  const patience = new Promise((resolve) => setTimeout(resolve, 10_000));
  return Promise.race([navigator.serviceWorker?.ready, patience]);
}

/** @param {any} app @param {HandedOut} files */
function addFreshCopy(app, files) {
  const current = () => app.shell.currentWidget?.context?.path;
  app.commands.addCommand("optarium:fresh-copy", {
    label: "Fresh copy",
    caption: "Open this lab as it is handed out, in a new file. Yours is kept.",
    isEnabled: () => files.has(current()),
    execute: async () =>
      app.commands.execute("docmanager:open", { path: await files.freshCopy(current()) }),
  });
}

/** @param {any} app */
function offerRestart(app) {
  /** @param {unknown} _ @param {{id: string}} command */
  const executed = (_, { id }) => {
    const kernel = app.shell.currentWidget?.sessionContext?.session?.kernel;
    if (INTERRUPTS.includes(id) && kernel?.status === "busy") {
      const message = "In a browser only a restart stops a running cell. Your notebook is kept.";
      notify(app, message, "Restart", "notebook:restart-kernel");
    }
  };
  app.commands.commandExecuted.connect(executed);
}

/** JupyterLite takes it out, and then a bookmark, or an early reload, would open nothing.
 * @param {any} app */
async function keepPathInAddress(app) {
  const follow = () => {
    const address = new URL(location.href);
    const path = app.shell.currentWidget?.context?.path;
    if (path) address.searchParams.set("path", path);
    else address.searchParams.delete("path");
    history.replaceState(history.state, "", address);
  };
  await app.restored;
  app.shell.currentPathChanged.connect(follow);
  if (app.shell.currentWidget?.context) follow();
}

/** @param {any} app @param {string} message @param {string} label @param {string} command */
function notify(app, message, label, command) {
  const actions = [{ label, commandId: command }];
  app.commands.execute("apputils:notify", { message, options: { autoClose: false, actions } });
}
