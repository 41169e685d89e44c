// Stands in for a support agent, so that every harness faces the same answers. It plays back the case's own answer
// and reports the case's duration without waiting for it. Its usage is a rough four characters a token.
export default function playBack({ messages }) {
  const { message, answer, seconds } = JSON.parse(messages.at(-1).content);
  const tokens = (text) => Math.ceil(text.length / 4);
  return {
    text: answer,
    usage: { input: tokens(message), output: tokens(answer) },
    cost: 0,
    duration_ms: seconds * 1000,
  };
}
