const COMPLAINT = String.raw`主\s{0,4}[诉訴]|chief complaints?|presenting complaints?|reason for admission|cc(?!:? *(?:dr|prof|mr|mrs|ms)\b)`;
const HISTORY = String.raw`[现現]\s?病\s?史|history of (?:the )?present(?:ing)? (?:illness|complaint)|present illness|hpi|hpc`;
const OTHERS = [
  String.raw`既往病?史|[个個]人史|婚育史|月经(?:婚育)?史|家族史|过敏史|[体體]格[检檢]查|查体|专科(?:检查|情况)|[辅輔]助[检檢]查`,
  String.raw`(?:初步|入院|出院|修正|补充|鉴别)[诊診][断斷]|诊疗计划|治疗计划`,
  String.raw`(?:past )?(?:medical|surgical|family|social|drug) history|past history|pmh|psh|medications?(?: on admission)?|allergies`,
  String.raw`review of systems|ros|(?:physical )?exam(?:ination)?|vital signs|labs|laboratory (?:data|results)|imaging|investigations`,
  String.raw`pertinent results|major surgical or invasive procedure|(?:brief )?hospital course|assessment(?: (?:and|&) plan)?|a ?[/&] ?p|impression|plan`,
  String.raw`(?:(?:admission|admitting|differential|discharge|working|provisional) )?diagnos[ie]s|d?dx|(?<![a-z] )pe|cc|(?<!\p{L})[诊診][断斷]`,
].join('|');
const NAMES = `(?:(${COMPLAINT})|(${HISTORY})|${OTHERS})`;

/** A heading ends in a colon, stands in brackets, or has a line to itself. */
const HEADING = new RegExp(
  [
    String.raw`\*{0,2}(?<![a-z])${NAMES}\*{0,2} ?[:：]\*{0,2}`,
    String.raw`[【\[]${NAMES}[】\]][:：]?`,
    String.raw`^[#* ]{0,6}${NAMES}[* ]{0,4}$`,
  ].join('|'),
  'gimu',
);

/** Those that may name the answer, and the two that are read, count wherever they stand. */
const ALWAYS_A_HEADING = /diagnos|dx|impression|assessment|plan|complaint|hpi|illness/;

export interface Sections {
  complaint: string;
  history: string;
  /** What stands before the first heading: all of a text that has none. */
  opening: string;
}

/** As in "he denies allergies: none". */
function isInSentence({ 0: heading, index, input }: RegExpExecArray): boolean {
  return /^[a-z] [a-z]/.test(input.slice(Math.max(index - 2, 0), index + 1)) && !ALWAYS_A_HEADING.test(heading);
}

/** Cuts the chief complaint and the history of the present illness out of a Chinese or English admission note. */
export function sectionsOf(note: string): Sections {
  const headings = [...note.matchAll(HEADING)].filter((heading) => !isInSentence(heading));
  const tidy = (text: string): string => text.replace(/\s+/g, ' ').trim();
  const under = (group: number): string =>
    headings
      .flatMap((heading, at) =>
        [0, 2, 4].some((form) => heading[group + form])
          ? tidy(note.slice(heading.index + heading[0].length, headings.at(at + 1)?.index))
          : [],
      )
      .join(' ');
  return { complaint: under(1), history: under(2), opening: tidy(note.slice(0, headings.at(0)?.index)) };
}

/** What the encoder reads of a note. It never holds the examination or the assessment, which may name the answer. */
export function complaintAndHistory(note: string, notes: string[]): string {
  const { complaint, history, opening } = sectionsOf(note);
  if (complaint !== '' || history !== '') return `${complaint}\n${history}`.trim();
  if (opening.length < note.replace(/\s+/g, ' ').trim().length) {
    notes.push('the note has no chief complaint or history of present illness, so only its opening was read');
  }
  return opening;
}
