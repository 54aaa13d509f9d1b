package shufflewatch;

import static shufflewatch.Patterns.ANY;
import static shufflewatch.Patterns.compile;
import static shufflewatch.Patterns.ignoringCase;
import static shufflewatch.Patterns.within;
import static shufflewatch.PlanSyntax.COMPARISON;
import static shufflewatch.PlanSyntax.HEADING;
import static shufflewatch.PlanSyntax.ID;
import static shufflewatch.PlanSyntax.NAME;
import static shufflewatch.SecretNames.isSecretColumn;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import shufflewatch.PlanOperands.Stop;

/**
 * Finds the literals that a plan compares or gives as keys. The method is explained in
 * src/spark/secrets/plan-literals.ts.
 */
final class PlanLiterals {
  private static final Pattern TOKEN =
      compile(
          String.join(
              "|",
              "(?<heading>" + HEADING + ")",
              "(?<keyword> (?:AND|OR|THEN|WHEN|ELSE)(?= )|, (?:Inner|Cross|(?:Left|Right|Full|Build)[A-Z][a-z]+)(?=,)"
                  + "|(?<=keys|functions|output)=(?=\\[))",
              " (?<operator>" + COMPARISON + "|LIKE|INSET|IN|AS) ",
              "(?<column>" + NAME + "*" + ID + ")(?<member>(?:\\.\\w+|\\[[\\w-]+\\]){0,8})",
              "(?<word>" + NAME + "+)(?<call>\\()?",
              "[()\\[\\],]"));
  private static final Pattern KEY_METHOD = compile("aes(?:En|De)crypt");
  private static final Pattern AES = ignoringCase("aes");
  private static final Pattern SQL_OPERAND =
      ignoringCase(
          "(?: |IN \\()\\s*(?:[rx]?(?:'(?:[^'\\\\]|\\\\" + ANY + ")*'|\"[^\"]*\")(?=[\\s,)])|select\\s)");
  private static final Pattern AFTER_COMPARISON = compile("[<=>] (?:'?\\w+\\()*'?\\z");
  private static final Pattern BEFORE_ARGUMENT = compile(", [\\w(]*\\z");
  private static final int MAX_AWAITED = 64;

  private static final class Brackets {
    final FunctionKind kind;
    final String awaited;
    boolean holdsSecrets;
    boolean hasSecret;
    boolean termHasSecret;
    boolean isCompared;
    boolean hasIds;
    boolean isInOperand;

    Brackets(FunctionKind kind, String awaited) {
      this.kind = kind;
      this.awaited = awaited;
    }
  }

  private final String text;
  private final Set<String> columns;
  private final PlanOperands operands;
  private final List<Literal> found = new ArrayList<>();
  private final Deque<Brackets> outer = new ArrayDeque<>();
  private Brackets brackets = new Brackets(FunctionKind.OTHER, "");
  private int at;

  // How far each kind of operand has been read. Reading none twice keeps the time linear.
  private int secretReadTo;
  private int plainReadTo;
  private int leadingReadTo;
  private int leftReadTo;

  // The end of the last thing that was surely Spark's, and the last operator since, or null.
  private int gapStart;
  private boolean gapIsInList = true;
  private String operator;
  private int operatorIndex;
  private int operatorDepth;

  // Literals that come before their column, or null.
  private List<Literal> undecided;
  private int undecidedDepth;
  private int undecidedFrom;

  private PlanLiterals(String text, Set<String> columns) {
    this.text = text;
    this.columns = columns;
    operands = new PlanOperands(text, columns);
  }

  static List<Literal> of(String text, Set<String> columns) {
    return new PlanLiterals(text, columns).read();
  }

  private List<Literal> read() {
    for (Matcher token = TOKEN.matcher(text); token.find(at); ) {
      at = token.end();
      int index = token.start();
      char first = text.charAt(index);
      if (token.group("heading") != null) readHeading();
      else if (token.group("keyword") != null) readKeyword(index);
      else if (token.group("operator") != null) readOperator(index, token.group("operator"));
      else if (token.group("column") != null) readColumn(index, token.group("column"), token.group("member"));
      else if (token.group("call") != null) readCall(token.group("word"));
      else if (token.group("word") != null) readWord(index, token.group());
      else if (first == ',') readComma();
      else if (first == '(') open(FunctionKind.OTHER, ")");
      else if (first == '[') open(FunctionKind.MEASURES, "]");
      else close(token.group());
    }
    return found;
  }

  private void readHeading() {
    outer.clear();
    brackets = new Brackets(FunctionKind.OTHER, "");
    undecided = null;
    startGap();
  }

  private void readKeyword(int index) {
    endTerm();
    if (text.charAt(index) != ' ' || index == gapStart || text.startsWith(")", index - 1)) startGap();
  }

  private void readOperator(int index, String name) {
    if (!name.equals("AS") || gapIsInList) {
      operator = name;
      operatorIndex = index;
      operatorDepth = outer.size();
    }
    if (name.equals("AS")) return;
    boolean hasBrackets = PlanOperands.isBracketed(name);
    boolean isSecret = brackets.termHasSecret || (hasBrackets && brackets.hasSecret && isInParentheses());
    brackets.isCompared = true;
    brackets.isInOperand = isSecret;
    boolean opensList = name.equals("IN") && text.startsWith("(", at);
    if (opensList) {
      at++;
      open(FunctionKind.OTHER, ")");
    }
    if (!name.equals("IN") || opensList) readOperand(isSecret, hasBrackets || opensList);
  }

  private void readColumn(int index, String column, String member) {
    boolean isSure = PlanSyntax.isColumnAt(text, index, column, columns);
    boolean isSecret = isSecretColumn(column.substring(0, column.indexOf('#')) + member);
    brackets.hasIds = true;
    if (isSure || isSecret) readLeftOperand();
    if (isSecret) noteSecret();
    if (isSure) startGap();
  }

  private void readWord(int index, String word) {
    if (KEY_METHOD.matcher(word).matches()) brackets.holdsSecrets = true;
    boolean isUnresolved = text.startsWith("'", index - 1) && !text.startsWith("'", at);
    boolean isInExpression = isUnresolved || isInParentheses() || text.startsWith(" LIKE ", at);
    if (!isInExpression || !isSecretColumn(word)) return;
    boolean isRightOperand = within(AFTER_COMPARISON, text, index - 64, index).find();
    if (isRightOperand && (isUnresolved || !brackets.hasIds)) readLeftOperand();
    brackets.hasIds |= isUnresolved;
    noteSecret();
  }

  private void readCall(String name) {
    FunctionKind kind = FunctionKind.of(name);
    open(kind, ")");
    boolean takesKey = kind == FunctionKind.TAKES_KEY;
    boolean mayLead = kind == FunctionKind.COMPARES || (takesKey && !AES.matcher(name).find());
    if (!mayLead || at < leadingReadTo) return;
    Stop stop = operands.stopAfter(at, true);
    leadingReadTo = stop.index;
    if (takesKey && text.substring(at, stop.index).contains(", ")) readOperand(true, true);
    else if (stop.isColumn && within(BEFORE_ARGUMENT, text, Math.max(at, stop.index - 64), stop.index).find()) {
      leaveUndecided(operands.after(at, stop, brackets.awaited), stop.index);
    }
  }

  private void readComma() {
    boolean isSecret = brackets.holdsSecrets || brackets.hasSecret;
    endTerm();
    if (brackets.kind != FunctionKind.COMPARES && !brackets.holdsSecrets) return;
    if (text.startsWith(" ", at)) at++;
    if (text.startsWith(" [", at - 1) && !brackets.hasIds) {
      at++;
      open(FunctionKind.OTHER, "]");
    }
    readOperand(isSecret, true);
  }

  private void readOperand(boolean isSecret, boolean isInBrackets) {
    if (at < secretReadTo || skipsSql()) return;
    int from = at;
    if (!isSecret && from < plainReadTo) return;
    Stop stop = operands.stopAfter(from, isInBrackets);
    if (isSecret) secretReadTo = stop.index;
    else plainReadTo = stop.index;
    for (Literal literal : operands.after(from, stop, brackets.awaited)) {
      literal.isSecret = isSecret;
      found.add(literal);
      if (isSecret && literal.start == from) at = literal.end;
    }
  }

  private boolean skipsSql() {
    if (brackets.hasIds || brackets.kind == FunctionKind.TAKES_KEY) return false;
    Matcher operand = within(SQL_OPERAND, text, at - (text.startsWith("IN (", at - 4) ? 4 : 1), at + 256);
    if (!operand.lookingAt() || operands.stopAfter(at, true).index < operand.end()) return false;
    at = operand.end();
    brackets.hasSecret = brackets.termHasSecret = brackets.isInOperand = false;
    return true;
  }

  private void readLeftOperand() {
    int from = Math.max(gapStart, leftReadTo);
    if (operator == null || operatorIndex <= Math.max(from, undecided == null ? 0 : undecidedFrom)) return;
    leftReadTo = operatorIndex;
    leaveUndecided(operands.before(from, operatorIndex, operator), at);
  }

  private void leaveUndecided(List<Literal> literals, int from) {
    found.addAll(literals);
    undecided = literals;
    undecidedDepth = outer.size();
    undecidedFrom = from;
  }

  private void noteSecret() {
    brackets.hasSecret = brackets.termHasSecret = true;
    if (undecided == null || at < undecidedFrom) return;
    for (Literal literal : undecided) literal.isSecret = true;
    undecided = null;
  }

  private void open(FunctionKind kind, String closer) {
    Brackets around = brackets;
    outer.push(around);
    brackets = new Brackets(kind, closer + around.awaited.substring(0, Math.min(around.awaited.length(), MAX_AWAITED)));
    brackets.holdsSecrets = kind == FunctionKind.TAKES_KEY || around.holdsSecrets || around.isInOperand;
    brackets.hasIds = around.hasIds && around.isInOperand;
  }

  private void close(String closer) {
    Brackets inner = brackets;
    if (!inner.awaited.startsWith(closer)) return;
    brackets = outer.pop();
    brackets.hasIds |= inner.hasIds;
    if (inner.hasSecret && !inner.isCompared && inner.kind != FunctionKind.MEASURES) {
      brackets.hasSecret = brackets.termHasSecret = true;
    }
    dropUndecided(outer.size() + 1);
    if (operatorDepth > outer.size()) operator = null;
  }

  private void endTerm() {
    brackets.termHasSecret = brackets.isInOperand = false;
    if (!isInParentheses()) dropUndecided(outer.size());
  }

  private void dropUndecided(int depth) {
    if (undecidedDepth >= depth && at > undecidedFrom) undecided = null;
  }

  private void startGap() {
    gapStart = at;
    gapIsInList = !isInParentheses();
    operator = null;
  }

  private boolean isInParentheses() {
    return brackets.awaited.startsWith(")");
  }
}
