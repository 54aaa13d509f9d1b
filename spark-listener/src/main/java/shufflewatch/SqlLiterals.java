package shufflewatch;

import static shufflewatch.Patterns.compile;
import static shufflewatch.Patterns.ignoringCase;
import static shufflewatch.Patterns.within;
import static shufflewatch.SecretNames.isSecretColumn;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the literals of SQL. The method is explained in src/spark/secrets/sql-literals.ts. */
final class SqlLiterals {
  private static final Pattern STATEMENT =
      ignoringCase(
          "[\\s(]*(?:--|/\\*|(?:select|with|from|values|insert|update|delete|merge|create|replace|alter|cache"
              + "|explain|declare|set)\\s)");
  private static final Pattern TOKEN =
      ignoringCase(
          "(?<quote>(?<![\\w\\\\'\"])[rx]?['\"])|(?<comment>--[^\\n]*|/\\*)"
              + "|(?<word>[\\w#.]+|`[^`\\n]{1,256}`)(?<call>\\s{0,16}\\()?|[-=]>|(?<comparison>[=<>]+)|[()\\[\\],;]");
  private static final Pattern ENDS_TERM =
      compile("and|or|select|from|where|on|join|having|qualify|group|order|limit|union|set|then|else");
  private static final Pattern COMPARES = compile("[ir]?like|regexp|between");
  private static final Pattern LONG_NUMBER = compile("\\d{4}[\\w.]*");
  private static final Pattern PLAIN_NAME = compile("[\\w$. -]+");
  private static final Pattern BEFORE_COMPARED_STRING =
      ignoringCase("[)\\]]*\\s*(?:[=<>!]+|(?:not\\s+)?(?:like|in))[\\s(]*['\"]");
  private static final Pattern UNRESOLVED_NAME = ignoringCase("[a-z_][\\w.]*[ ,()\\]]");
  private static final Pattern NEXT_UNRESOLVED_NAME = ignoringCase("[ (\\[]'[a-z_]");
  private static final Pattern NEXT_NODE = compile("\\n(?:\\n?== |[ :]*[+:]- )");
  private static final int MAX_NESTING = 3;

  /** A pair of brackets, or a CASE and its END. */
  private static final class Scope {
    final FunctionKind kind;
    final int start;
    int termStart;
    boolean isCase;
    boolean hasSecret;
    boolean isCompared;
    boolean awaitsAnd;
    boolean isValues;
    boolean handsOnSecret;
    /** Null before the first WHEN. */
    Boolean switchesOnSecret;

    Scope(FunctionKind kind, int start) {
      this.kind = kind;
      this.start = start;
      termStart = start;
    }
  }

  private final String text;
  private final int offset;
  private final int nesting;
  private final List<Literal> found;
  private final boolean isStatement;
  private final List<Literal> undecided = new ArrayList<>();
  private final Deque<Scope> outer = new ArrayDeque<>();
  private Scope scope = new Scope(FunctionKind.OTHER, 0);
  private String previousWord = "";
  private int at;

  private SqlLiterals(String text, int offset, int nesting, List<Literal> found) {
    this.text = text;
    this.offset = offset;
    this.nesting = nesting;
    this.found = found;
    isStatement = isStatement(text);
  }

  static boolean isStatement(String text) {
    return STATEMENT.matcher(text).lookingAt();
  }

  static List<Literal> of(String text) {
    List<Literal> found = new ArrayList<>();
    new SqlLiterals(text, 0, 0, found).read();
    return found;
  }

  private void read() {
    for (Matcher token = TOKEN.matcher(text); token.find(at); ) {
      at = token.end();
      String word = token.group("word");
      boolean isCall = token.group("call") != null;
      if (token.group("quote") != null) readString(token.group());
      else if (token.group("comment") != null) readComment(token.start(), token.group());
      else if (token.group("comparison") != null) scope.isCompared = true;
      else if (word == null) readPunctuation(token.group().charAt(0));
      else if (isStatement && !isCall && LONG_NUMBER.matcher(word).matches()) add(token.start(), at);
      else readWord(word, isCall);
      previousWord = word == null ? "" : word.toLowerCase(Locale.ROOT);
    }
    while (!outer.isEmpty()) close();
    endTerm();
  }

  private void readString(String opening) {
    int start = at;
    int end = endOfString(start, opening);
    if (nesting == 0 && !isStatement && opening.equals("'") && isUnresolvedName(start, end)) return;
    at = Math.min(end + 1, text.length());
    String content = text.substring(start, end);
    boolean isName = PLAIN_NAME.matcher(content).matches() && isSecretColumn(content);
    if (isName && within(BEFORE_COMPARED_STRING, text, at, at + 32).lookingAt()) scope.hasSecret = true;
    else if (end > start) add(start, end);
    readNested(start, end);
  }

  private boolean isUnresolvedName(int start, int end) {
    if (!within(UNRESOLVED_NAME, text, start, end).lookingAt()) return false;
    return end == text.length()
        || within(NEXT_NODE, text, start, end).find()
        || within(NEXT_UNRESOLVED_NAME, text, end - 1, end + 2).lookingAt();
  }

  private int endOfString(int start, String opening) {
    char quote = opening.charAt(opening.length() - 1);
    boolean hasEscapes = Character.toLowerCase(opening.charAt(0)) != 'r';
    for (int i = start; i < text.length(); i++) {
      char next = text.charAt(i);
      if (next == quote && (i + 1 == text.length() || text.charAt(i + 1) != quote)) return i;
      if (next == quote || (hasEscapes && next == '\\')) i++;
    }
    return text.length();
  }

  private void readComment(int start, String opening) {
    if (opening.equals("/*")) {
      int end = text.indexOf("*/", at);
      at = end < 0 ? text.length() : end;
    }
    readNested(start + 2, at);
  }

  private void readNested(int start, int end) {
    String inner = text.substring(start, end);
    if (nesting < MAX_NESTING && (inner.contains("'") || inner.contains("\""))) {
      new SqlLiterals(inner, offset + start, nesting + 1, found).read();
    }
  }

  private void readWord(String word, boolean isCall) {
    String lower = word.toLowerCase(Locale.ROOT);
    if (lower.equals("case")) open(FunctionKind.OTHER).isCase = true;
    else if (lower.equals("end") && scope.isCase) close();
    else if (lower.equals("when")) {
      if (scope.switchesOnSecret == null) scope.switchesOnSecret = scope.isCase && scope.hasSecret;
      endTerm();
      scope.hasSecret = scope.isCompared = scope.switchesOnSecret;
    } else if (lower.equals("and") && scope.awaitsAnd) scope.awaitsAnd = false;
    else if (lower.equals("from") && previousWord.equals("distinct")) scope.isCompared = true;
    else if (lower.equals("values")) scope.isValues = true;
    else if (ENDS_TERM.matcher(lower).matches()) endTerm();
    else if (COMPARES.matcher(lower).matches() || (lower.equals("in") && isCall)) {
      scope.isCompared = true;
      scope.awaitsAnd = lower.equals("between");
    } else if (!isCall && !word.contains("#") && isSecretColumn(word.replace("`", ""))) {
      scope.hasSecret = true;
      scope.isCompared |= previousWord.equals("as");
    }
    if (isCall) open(lower.equals("in") ? FunctionKind.OTHER : FunctionKind.of(word));
  }

  private void readPunctuation(char mark) {
    if (mark == '(' || mark == '[') open(FunctionKind.OTHER);
    else if (mark == ')' || mark == ']') close();
    else if (mark == ';' || (mark == ',' && !scope.isValues)) endTerm();
  }

  private void add(int start, int end) {
    Literal literal = new Literal(offset + start, offset + end);
    found.add(literal);
    undecided.add(literal);
  }

  private Scope open(FunctionKind kind) {
    outer.push(scope);
    scope = new Scope(kind, undecided.size());
    return scope;
  }

  private void close() {
    endTerm();
    if (outer.isEmpty()) return;
    Scope inner = scope;
    scope = outer.pop();
    if (inner.kind == FunctionKind.TAKES_KEY || (inner.kind == FunctionKind.COMPARES && inner.handsOnSecret)) {
      decide(inner.start, true);
    }
    scope.hasSecret |= inner.handsOnSecret && inner.kind != FunctionKind.MEASURES;
  }

  private void endTerm() {
    if (scope.isCompared || (scope.isValues && scope.hasSecret)) decide(scope.termStart, scope.hasSecret);
    else scope.handsOnSecret |= scope.hasSecret;
    scope.hasSecret = scope.isCompared = scope.awaitsAnd = scope.isValues = false;
    scope.termStart = undecided.size();
  }

  private void decide(int start, boolean isSecret) {
    while (undecided.size() > start) undecided.remove(undecided.size() - 1).isSecret = isSecret;
  }
}
