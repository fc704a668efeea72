// Requests to `vdesign serve`.

export class Unreachable extends Error {
  message =
    "The workbench has stopped. Your work is kept in this browser: " +
    "start vdesign serve again, and this page will carry on.";
}

export async function ask(route, body) {
  return (await send(route, body)).json();
}

// Run something slow in a process of its own. Aborting `signal` ends that process.
export async function job(name, body, signal, onProgress) {
  const response = await send(`jobs/${name}`, body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const message of lines.map((line) => JSON.parse(line))) {
      if (message.refusal) throw new Error(message.refusal);
      if (message.result) return message.result;
      onProgress(message.progress);
    }
  }
  throw new Error("That stopped before it was done. The window that runs vdesign may say why.");
}

async function send(route, body, signal) {
  const post = body && { method: "POST", body: JSON.stringify(body), signal };
  const response = await fetch(`api/${route}`, post).catch((error) => {
    throw signal?.aborted ? error : new Unreachable();
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}
