const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @param {vscode.ExtensionContext} context @returns {Promise<void>} */
exports.activate = (context) => {
  const [command, ...args] = vscode.workspace.getConfiguration("irloom").get("server");
  const client = new LanguageClient("irloom", "irloom", { command, args }, { documentSelector: [{ language: "irloom" }] });
  context.subscriptions.push(client);
  return client.start();
};
