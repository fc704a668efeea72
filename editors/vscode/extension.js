const { window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = async () => {
  const command = workspace.getConfiguration("vdesign").get("path");
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "wpn" }));
  client = new LanguageClient("vdesign", { command, args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    window.showErrorMessage(`Cannot run "${command} lsp". Install vdesign, or set vdesign.path.`);
  }
};

exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
