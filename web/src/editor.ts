// The editor of rules. It highlights by the same TextMate grammar that other editors get.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import {
  bracketMatching,
  indentUnit,
  StreamLanguage,
  syntaxHighlighting,
} from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import grammar from "../../editors/few.tmLanguage.json";

/** CodeMirror's tag for each of the grammar's scopes, by how the scope starts. */
const TAGS = Object.entries({
  comment: "comment",
  string: "string",
  "constant.numeric": "number",
  constant: "bool",
  keyword: "keyword",
  storage: "keyword",
  support: "macroName",
});
const PATTERNS = grammar.patterns.map(({ match, name }) => ({
  pattern: new RegExp(match, "y"),
  tag: TAGS.find(([scope]) => name.startsWith(scope))?.[1] ?? null,
}));

const language = StreamLanguage.define({
  token(stream): string | null {
    for (const { pattern, tag } of PATTERNS) {
      pattern.lastIndex = stream.pos;
      if (pattern.test(stream.string)) {
        stream.pos = pattern.lastIndex;
        return tag;
      }
    }
    stream.next();
    return null;
  },
});

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;

  constructor(
    parent: HTMLElement,
    private readonly onChange: () => void,
  ) {
    this.extensions = [
      language,
      syntaxHighlighting(classHighlighter),
      lineNumbers(),
      history(),
      bracketMatching(),
      indentUnit.of("    "),
      // Tab is left to the browser, so that the keyboard can leave the editor.
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "Rules" }),
      EditorView.updateListener.of((update) => update.docChanged && onChange()),
    ];
    this.view = new EditorView({ parent, extensions: this.extensions });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Starts on another text, with no history to undo into the last. */
  set text(doc: string) {
    this.view.setState(EditorState.create({ doc, extensions: this.extensions }));
    this.onChange();
  }

  /** Underlines the place that an error starts by naming, in place of any earlier one. */
  markError(error: string): void {
    const { state } = this.view;
    const [, number, column, message] = /^rules:(\d+):(\d+): (.*)/.exec(error) ?? [];
    const line = state.doc.line(Math.min(Number(number ?? 1), state.doc.lines));
    const from = line.from + [...line.text].slice(0, Number(column) - 1).join("").length;
    const to = state.wordAt(from)?.to ?? Math.min(from + 1, line.to);
    this.view.dispatch(
      setDiagnostics(state, message ? [{ from, to, severity: "error", message }] : []),
    );
  }
}
