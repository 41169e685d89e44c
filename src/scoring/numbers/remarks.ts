// Numbers that follow a reply's answer without being it.

const REMARKS = [
  // A footnote or a citation, but not the answer in `it is [72]`.
  String.raw`(?<=[\p{L}\d.%*] ?)(?<!\b(?:is|are|be|equals|answer)\** ?)(?:\[\^?\d{1,2}\]|【\d[^】\n]{0,30}】){1,9}`,
  // The working, as in `$72 (8 × $9)` or `72 (after 3 steps)`. One with `=` or a total may hold the answer itself.
  String.raw`(?<=\d[%*$]{0,3}(?: ?\p{L}{1,20}\.?(?: \p{L}{1,20})?)?\**)(?: \(|（)(?=[^()（）\n]{0,80}[\p{L}×*+÷])(?![^()（）\n]{0,80}(?:=|total|answer))[^()（）\n]{1,80}[)）]`,
  String.raw`(?<=\d) ?(?:±|\\pm|\+/-) ?[\d.]{0,20}\d(?![\d√/])`,
  String.raw`(?<=\d) out of (?:the )?\d{1,15}(?: \p{L}{1,20})?`,
  // What the answer is not, as in `72, not 75`.
  String.raw`(?<=\d[%*]{0,3}(?: \p{L}{1,20}){0,2}\**)(?:,| and|, and) not \p{Sc}?-?[\d.,]{0,20}\d%?(?: \p{L}{1,20})?`,
];
const CLOSING = new RegExp(`(?:${REMARKS.join('|')})(?=[.。*\\s]{0,9}$)`, 'iu');
const LONGEST_REMARK = 300;

/** The reply without a remark that ends it. */
export function withoutClosingRemark(reply: string): string {
  const start = Math.max(0, reply.length - LONGEST_REMARK);
  const remark = CLOSING.exec(reply.slice(start));
  const rest = remark ? reply.slice(0, start + remark.index) : reply;
  return remark && /\d/.test(rest.slice(rest.lastIndexOf('\n') + 1)) ? rest : reply;
}
