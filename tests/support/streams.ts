/** Talking to a child process in lines of JSON. */
export function inputOf(child) {
  const writer = child.stdin.getWriter();
  const reader = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  let buffer = "";
  const line = async () => {
    while (!buffer.includes("\n")) {
      const { value, done } = await reader.read();
      if (done) throw new Error(`The output ended after ${JSON.stringify(buffer)}`);
      buffer += value;
    }
    const [first] = buffer.split("\n", 1);
    buffer = buffer.slice(first.length + 1);
    return first;
  };
  return {
    line,
    send: (message) =>
      writer.write(
        new TextEncoder().encode(
          `${typeof message === "string" ? message : JSON.stringify(message)}\n`,
        ),
      ),
    async next(wanted = () => true) {
      for (;;) {
        const message = JSON.parse(await line());
        if (wanted(message)) return message;
      }
    },
    close: () => writer.close(),
  };
}
