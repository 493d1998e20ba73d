// Parses shell text with unbash, and rejects all text whose tree may differ from what a shell runs.
//
// unbash is a tolerant bash parser: it accepts some syntax errors, and leaves some substitutions unparsed. So the text
// between its nodes is validated too. Constructs that dash, zsh or fish read differently from bash are also rejected.
import {
  forEachChild,
  parse,
  type HereDoc,
  type ParsedScript,
  type ParseError,
  type Statement,
  type SyntaxNode,
} from 'unbash';
import { getClosingText } from './closing-text.ts';
import { isRejectedHereDocument, isRejectedNode } from './rejected-nodes.ts';
import { joinContinuedLines, matchesAt, stripLeadingTabs } from './text.ts';

/** `script`: for `sh -c`. `interactive`: with history expansion. `template`: only expansions are special, as in PS1. */
export type TextKind = 'script' | 'interactive' | 'template';

export interface Range {
  pos: number;
  end: number;
}

export interface ParseResult {
  /** Every statement, at any depth, with the string that its offsets refer to. */
  statements: { statement: Statement; source: string }[];
  comments: string[];
  /** The ranges in which a newline does not end a top-level command. */
  continuedRanges: Range[];
  /** The first reason why `statements` may not be all that runs. */
  error: string | null;
  /** Text that may close the innermost open construct, or ''. */
  closingText: string;
  /** The top-level token at which the parser stopped before the end of the text. */
  unexpectedToken?: Range;
}

/** One string under parsing. Escaped backticks and here-documents are decoded into strings of their own. */
interface Scope {
  source: string;
  depth: number;
  expandsHistory: boolean;
  /** Later text was appended by the caller. The body of a here-document that it closes is not validated. */
  inputLength: number;
  continuedRanges: Range[];
}

/** Far more than real scripts use. It bounds how often nested text is parsed, and repeated in patterns. */
const MAX_DEPTH = 32;
/** bash's own limit. Each pattern includes the bodies before its own, so more would take quadratic space. */
const MAX_HERE_DOCUMENTS_PER_LINE = 16;
/** unbash takes quadratic time for the here-documents of a line, and only parsing finds the lines. */
const MAX_HERE_DOCUMENTS = 4096;
export const TOO_COMPLEX = 'the text is nested too deeply, or has too many here-documents';

/** For each context, what must not occur unescaped between the nodes. `$[` is arithmetic only in bash and zsh. */
const FORBIDDEN_TEXT = {
  // Also rejects extended globs and `a[1<<2]=x`.
  word: /[ \t\n;&|<>()`]|\$[{[]/,
  regex: /[\n;&<>`]|\$[({[]/,
  quoted: /`|\$[({[]/,
  parameter: /`|\$[({[]|[<>]\(/,
  arithmetic: /`|\$[({[]/,
  operator: /\n/,
  list: /[`'"$]/,
};
type Context = keyof typeof FORBIDDEN_TEXT;

/**
 * Syntax errors that unbash accepts, in a script with each word and redirection replaced by `W`: `a (b`, a repeated
 * separator before a reserved word, an assignment or a redirection before a function definition, and `for (a;b;c))`.
 */
const INVALID_GRAMMAR = /W[ \t]*\((?![ \t]*\))|[;&\n][ \t]*;\s*(?:then|do|fi|el|\{)|[<=>]|for\s*\((?!\([W;\s]*\)\))/;
/** The nodes that are replaced by `W`. */
const TOKEN_TYPE = /^(?:Word|Assignment|Redirect|Here\w+|Test(?:Unary|Binary)|Arithmetic(?!For)\w+)$/;

/** A `!` or `^` that recalls history. `$!`, `${!name}`, `[!a]` and `"a!"` do not. */
const HISTORY_EVENT = /(?<!\$\{?)(?!(?<=\[)![^\]\s!]+\])![^ \t\n=]|(?<=^|\n)\^/y;
/** A line continuation in the middle of an operator, as in `$\⏎(`. */
const SPLIT_OPERATOR = /(?<=[$<>&|;(])\\\n[({['"<>&|;\\-]/y;
/** Inside `${…}` and `$((…))`, whether single quotes quote depends on the shell, the operator and outer quotes. */
const AMBIGUOUS_QUOTE = /'[^'`"(}]*[`"(}]/y;

/** See `Scope` for `inputLength`. */
export function parseShell(text: string, kind: TextKind, inputLength = Infinity): ParseResult {
  const visitor = new ValidatingVisitor();
  const { result } = visitor;
  const { continuedRanges } = result;
  const scope = { source: text, depth: 0, expandsHistory: kind === 'interactive', inputLength, continuedRanges };
  try {
    if ((text.match(/<[<\\]/g)?.length ?? 0) > MAX_HERE_DOCUMENTS) throw new RangeError(TOO_COMPLEX);
    if (kind === 'template') visitor.visitTemplate(text, scope);
    else visitor.visitScript(parse(text), scope);
  } catch (error) {
    // Also a stack overflow: unbash does not limit the recursion of every construct.
    if (!(error instanceof RangeError)) throw error;
    return { ...result, error: TOO_COMPLEX, closingText: '' };
  }
  return result;
}

class ValidatingVisitor {
  readonly result: ParseResult = { statements: [], comments: [], continuedRanges: [], error: null, closingText: '' };
  /** The end of the last single-quoted string in an expansion, which may span several nodes. */
  private quote = { source: '', end: 0 };

  visitScript(script: ParsedScript, scope: Scope): void {
    const tokens: SyntaxNode[] = [];
    this.visitGrammar(script, scope, tokens);
    const hereDocuments = tokens.filter((token) => token.type === 'HereDoc');
    const bodies = hereDocuments.map(({ body, closing }) => ({ pos: body.pos, end: (closing ?? body).end }));
    const ranges = [...tokens, ...bodies].sort((a, b) => a.pos - b.pos);
    const { errors = [] } = script;
    const unexpectedToken = scope.depth === 0 ? findUnexpectedToken(errors) : undefined;
    const parsedRange = { pos: script.pos, end: unexpectedToken?.pos ?? script.end };
    const grammar = this.scanGaps(parsedRange, ranges, 'list', scope).join('W').replaceAll('_', '');

    if (errors[0]) this.reportSyntaxError(errors[0].pos, scope);
    if (INVALID_GRAMMAR.test(grammar)) this.reportSyntaxError(script.pos, scope);
    for (const [index, document] of hereDocuments.entries()) {
      const isOverLimit = document.pos < (bodies[index - MAX_HERE_DOCUMENTS_PER_LINE]?.pos ?? 0);
      if (isOverLimit) throw new RangeError(TOO_COMPLEX);
      this.visitHereDocument(document, script, scope);
    }
    this.result.closingText ||= getClosingText(errors, hereDocuments);
    if (scope.depth > 0) return;
    for (const statement of script.commands) scope.continuedRanges.push(statement);
    this.result.unexpectedToken = unexpectedToken;
  }

  visitTemplate(text: string, { depth }: Scope): void {
    // unbash parses such text only as the body of a here-document.
    const source = `<<E${crypto.randomUUID()}\n${text}\n`;
    const scope = { source, depth, expandsHistory: false, inputLength: Infinity, continuedRanges: [] };
    const command = parse(source).commands[0]!.command;
    if (command.type === 'Command') this.visitToken((command.prefix[0] as HereDoc).body, 'quoted', scope);
  }

  /** Visits commands and compound commands, and appends their words and redirections to `tokens`. */
  private visitGrammar(node: SyntaxNode, scope: Scope, tokens: SyntaxNode[]): void {
    if (TOKEN_TYPE.test(node.type)) {
      tokens.push(node);
      return this.visitToken(node, 'word', scope);
    }
    if (node.type === 'Statement') this.result.statements.push({ statement: node, source: scope.source });
    if (isRejectedNode(node, scope.source, scope.depth > 0)) this.reportSyntaxError(node.pos, scope);
    forEachChild(node, (child) => this.visitGrammar(child, scope, tokens));
  }

  private visitToken(node: SyntaxNode, outerContext: Context, outerScope: Scope): void {
    const context = getContext(node, outerContext);
    const isNested = /(?<!Simple|Brace)Expansion|Substitution/.test(node.type);
    const scope = isNested ? { ...outerScope, depth: outerScope.depth + 1 } : outerScope;
    if (scope.depth > MAX_DEPTH) throw new RangeError(TOO_COMPLEX);
    if (isRejectedNode(node, scope.source, scope.depth > 0)) this.reportSyntaxError(node.pos, scope);
    if (node.type === 'SingleQuoted' || node.type === 'AnsiCQuoted') {
      if (isInExpansion(context) && /[`"(}]/.test(node.value)) this.reportSyntaxError(node.pos, scope);
      return;
    }
    // unbash takes the `$` of zsh's `${$(a)}` for the parameter name.
    if (node.type === 'Unknown' && scope.source.startsWith('$(', node.pos - 1))
      return this.visitTemplate(scope.source.slice(node.pos - 1, node.end), scope);
    if ('script' in node) return this.visitSubstitution(node, scope);

    const children: SyntaxNode[] = [];
    forEachChild(node, (child) => child.type === 'HereDocBody' || children.push(child));
    const childContext = context === 'operator' || context === 'list' ? 'word' : context;
    for (const child of children) {
      const isRegex = node.type === 'TestBinary' && node.operator === '=~' && child === node.right;
      this.visitToken(child, isRegex ? 'regex' : childContext, scope);
    }
    // Skips the `$` that opens an expansion.
    this.scanGaps({ pos: node.pos + Number(isNested), end: node.end }, children, context, scope);
  }

  private visitSubstitution(node: Extract<SyntaxNode, { script: unknown }>, scope: Scope): void {
    const { script, text } = node;
    if (script?.source !== undefined) {
      this.visitScript(script, { ...scope, source: script.source, inputLength: Infinity, continuedRanges: [] });
    } else if (script) this.visitScript(script, scope);
    // unbash reports no unclosed substitution in a here-document.
    const isClosed = /^`.*`$/s.test(text) || script?.end === node.end - 1;
    if (!script || !isClosed) this.reportSyntaxError(node.pos, scope);
  }

  private visitHereDocument(document: HereDoc, script: ParsedScript, scope: Scope): void {
    const { delimiter, body, closing } = document;
    if (isRejectedHereDocument(document, scope.source, script.end)) this.reportSyntaxError(document.pos, scope);
    scope.continuedRanges.push({ pos: document.pos, end: (closing ?? body).end });
    if (delimiter?.quoted || (closing ?? body).end >= scope.inputLength) return;
    // A shell joins continued lines and strips tabs before it parses the substitutions.
    this.visitTemplate(stripLeadingTabs(joinContinuedLines(body.text), document), scope);
  }

  /** Validates the parts of `parent` that `children` do not cover, and returns them. */
  private scanGaps(parent: Range, children: Range[], context: Context, scope: Scope): string[] {
    let start = parent.pos;
    return [...children, { pos: parent.end, end: parent.end }].map(({ pos, end }) => {
      const gap = start < pos ? this.scanGap(start, pos, context, scope) : '';
      start = Math.max(start, end);
      return gap;
    });
  }

  /** Returns the text with its comments and escapes replaced by underscores. */
  private scanGap(start: number, end: number, context: Context, scope: Scope): string {
    const { source } = scope;
    const inertText = context === 'list' ? /#[^\n]*|\\./gs : /\$\$|\\./gs;
    const text = source.slice(start, end).replace(inertText, (match: string, index: number) => {
      const pos = start + index;
      if (match.startsWith('#')) this.result.comments.push(match.slice(1));
      if (match === '\\\n') scope.continuedRanges.push({ pos, end: pos + 2 });
      if (matchesAt(SPLIT_OPERATOR, source, pos)) this.reportSyntaxError(pos, scope);
      return '_'.repeat(match.length);
    });
    // A glob after `$` is a node of its own.
    const lookahead = text.endsWith('$') && source[end] === '[' ? '[' : '';
    const forbiddenIndex = (text + lookahead).search(FORBIDDEN_TEXT[context]);
    if (forbiddenIndex >= 0) this.reportSyntaxError(start + forbiddenIndex, scope);
    // The caller may ignore the error, so the commands of an unparsed substitution are collected too.
    const substitutionIndex = isInExpansion(context) ? text.search(/`|\$\(/) : -1;
    if (substitutionIndex >= 0) this.visitTemplate(source.slice(start + substitutionIndex, end), scope);
    for (const { 0: character, index } of text.matchAll(/['!^]/g)) {
      const pos = start + index;
      if (character === "'" && isInExpansion(context)) this.validateQuote(pos, scope);
      const isExempt = !scope.expandsHistory || (context === 'quoted' && source.startsWith('!"', pos));
      if (!isExempt && matchesAt(HISTORY_EVENT, source, pos))
        this.result.error ??= 'history expansion (`!` or `^` outside single quotes) makes the line unknowable';
    }
    return text;
  }

  private validateQuote(pos: number, scope: Scope): void {
    const { source } = scope;
    if (this.quote.source === source && pos === this.quote.end) return;
    if (matchesAt(AMBIGUOUS_QUOTE, source, pos)) this.reportSyntaxError(pos, scope);
    this.quote = { source, end: source.indexOf("'", pos + 1) };
  }

  private reportSyntaxError(pos: number, { source }: Scope): void {
    const excerpt = source.slice(pos, pos + 40).trim();
    this.result.error ??= excerpt
      ? `the text cannot be parsed near ${JSON.stringify(excerpt)}`
      : 'the text ends inside a compound command';
  }
}

function findUnexpectedToken(errors: readonly ParseError[]): Range | undefined {
  const { pos = 0, message = '' } = errors.findLast((error) => !error.message.startsWith('unterminated')) ?? {};
  const token = /^unexpected token '(.+)'$/s.exec(message)?.[1];
  return token ? { pos, end: pos + token.length } : undefined;
}

function isInExpansion(context: Context): boolean {
  return context === 'parameter' || context === 'arithmetic';
}

function getContext({ type }: SyntaxNode, outerContext: Context): Context {
  if (/^(?:DoubleQuoted|LocaleString|HereDocDelimiter)$/.test(type)) return 'quoted';
  if (type === 'ParameterExpansion') return 'parameter';
  if (type.startsWith('Arithmetic')) return 'arithmetic';
  if (/^(?:Redirect|HereString|HereDoc|Test\w+)$/.test(type)) return 'operator';
  return type === 'ArrayValue' ? 'list' : outerContext;
}
