package shufflewatch;

import static shufflewatch.Patterns.compile;
import static shufflewatch.Patterns.within;
import static shufflewatch.PlanSyntax.COLUMN;
import static shufflewatch.PlanSyntax.COMPARISON;
import static shufflewatch.PlanSyntax.HEADING;
import static shufflewatch.PlanSyntax.NAME;
import static shufflewatch.SecretNames.MASK;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds where a plan's literal ends. The method is explained in src/spark/secrets/plan-operands.ts. */
final class PlanOperands {
  private static final String SOURCE_FILTER =
      "\\*?(?:Collated)?(?:Is(?:Not)?Null|Equal(?:To|NullSafe)|(?:Greater|Less)Than(?:OrEqual)?"
          + "|String[A-Z]\\w{1,9}|In|Not|And|Or)\\(";
  private static final String STOPS =
      String.join(
          "|",
          "(?<column>" + COLUMN + ")",
          HEADING,
          "(?<=[)\\]])(?: (?:AND|OR|AS|THEN|WHEN|ELSE|END|ASC|DESC|FILTER|windowspecdefinition)[ (]"
              + "|, ?" + SOURCE_FILTER + "|, \\w{1,16}=\\[|\" due to )",
          ", \\d+\\), (?:[A-Z_]{8}|\\[|true|false)");
  private static final Pattern STOP_IN_BRACKETS = compile(STOPS);
  private static final Pattern STOP =
      compile(
          STOPS
              + "| (?:AND|OR) (?=NOT |\\(|'?" + NAME + "{1,256}(?:[#(]| LIKE | IN ))"
              + "| AS (?=\\(|" + NAME + "{1,256}(?:[#(]| LIKE ))| THEN | (?:ASC|DESC) NULLS ");

  private static final Pattern KNOWN_CALLS =
      compile(
          "(?:(?:(?:try_|ansi_)?cast|concat(?:_ws)?|coalesce|lower|upper|trim|unhex|unbase64|md5|sha[12]?|array)\\()"
              + "{0,16}");
  private static final Pattern CALL = compile("\\w+\\(");
  private static final Pattern LEADING_SYNTAX = compile("^(?:[\\s,()\\[\\]]|[<=>]{1,3} |NOT |CASE WHEN |if ){0,64}");
  private static final Pattern START_OF_ITEM = compile("^(?:\\], \\[|\\[|, )");
  private static final Pattern BARE_BRACKET = compile("(?<![\\w(*]|IN )\\(+");
  private static final Pattern BEFORE_COLUMN =
      compile(
          "(?:^|, ?| (?:" + COMPARISON + "|LIKE|else) )"
              + "(?:[(\\[]|[\\w.]+\\(|NOT |CASE WHEN |if |lambda |(?:Reused)?Subquery |scalar-){0,32}\\z");
  private static final Pattern TRAILING_SYNTAX = compile("(?: as [a-z]+|, (?:true|false)| END)\\z");
  private static final Pattern AFTER_BRACKETS = compile(",| as | [<=>]{1,3} ");
  private static final Pattern WORD = compile("[^\\s,()\\[\\]]+");
  private static final Pattern HARMLESS_WORD =
      compile(
          "-?\\d{1,3}|true|false|null|NULL|None|as|else|END|id=|string|binary|(?:big)?int|decimal|[A-Z][a-z]+Type"
              + "|GCM|ECB|CBC|DEFAULT|0x");
  private static final int REACH = 256;

  static final class Stop {
    final int index;
    final boolean isColumn;

    Stop(int index, boolean isColumn) {
      this.index = index;
      this.isColumn = isColumn;
    }
  }

  private final String text;
  private final Set<String> columns;
  /** The last answer of each search, since many operands can share one stop. */
  private final Map<Pattern, Stop> stops = new HashMap<>();

  PlanOperands(String text, Set<String> columns) {
    this.text = text;
    this.columns = columns;
  }

  static boolean isBracketed(String operator) {
    return !Character.isLetter(operator.charAt(0));
  }

  /** @param from Must never go back. */
  Stop stopAfter(int from, boolean isInBrackets) {
    return stops.compute(
        isInBrackets ? STOP_IN_BRACKETS : STOP,
        (pattern, last) -> last == null || last.index < from ? search(pattern, from) : last);
  }

  private Stop search(Pattern pattern, int from) {
    Matcher match = pattern.matcher(text);
    for (int at = from; match.find(at); at = match.end()) {
      String column = match.group("column");
      if (column == null || PlanSyntax.isColumnAt(text, match.start(), column, columns)) {
        return new Stop(match.start(), column != null && !column.startsWith("#"));
      }
    }
    return new Stop(text.length(), false);
  }

  /** @param awaited The brackets that would close those open at the operand's start, innermost first. */
  List<Literal> after(int from, Stop stop, String awaited) {
    List<Literal> literals = new ArrayList<>();
    for (int at = from; at < stop.index; ) {
      boolean isFirst = at == from;
      if (!isFirst) at += opening(LEADING_SYNTAX, at, stop.index).length();
      String calls = opening(KNOWN_CALLS, at, stop.index);
      at += calls.length();
      int end = endOfLiteral(at, stop.index, isFirst ? CALL.matcher(calls).replaceAll(")") + awaited : null);
      boolean leadsToColumn = end == stop.index && stop.isColumn;
      literals.addAll(literalIn(at, leadsToColumn ? startOfEnding(BEFORE_COLUMN, at, end) : end));
      at = end + 1;
    }
    return literals;
  }

  List<Literal> before(int from, int end, String operator) {
    Pattern opening = operator.equals("AS") ? START_OF_ITEM : isBracketed(operator) ? BARE_BRACKET : LEADING_SYNTAX;
    Matcher match = within(opening, text, from, end);
    return match.find() ? literalIn(match.end(), end) : Collections.emptyList();
  }

  /** @param awaited Null where it is not known. */
  private int endOfLiteral(int start, int limit, String awaited) {
    boolean endsLine = limit == text.length() || text.charAt(limit) == '\n';
    int depth = 0;
    for (int at = start; at < limit; at++) {
      if (text.startsWith(MASK, at)) at += MASK.length();
      if (isOneOf("([", at, limit)) depth++;
      if (!isOneOf(")]", at, limit)) continue;
      int end = at;
      while (isOneOf(")]", end, limit)) end++;
      String closers = text.substring(at, end);
      boolean isLast = end == limit;
      int spare = closers.length() - depth;
      if (awaited != null) {
        if (isLast && endsLine && !awaited.isEmpty() && closers.endsWith(awaited)) return end - awaited.length();
        spare = Math.min(isLast ? Math.max(spare, 1) : spare, awaited.length());
        while (spare > 0 && !text.regionMatches(end - spare, awaited, 0, spare)) spare--;
      }
      boolean isFollowed =
          isLast || within(AFTER_BRACKETS, text, end, limit).lookingAt() || (spare > 1 && text.charAt(end) == ' ');
      if (spare > 0 && isFollowed) return end - spare;
      depth = Math.max(depth - closers.length(), 0);
      at = end - 1;
    }
    return limit;
  }

  private boolean isOneOf(String characters, int at, int limit) {
    return at < limit && characters.indexOf(text.charAt(at)) >= 0;
  }

  private List<Literal> literalIn(int start, int limit) {
    int end = startOfEnding(TRAILING_SYNTAX, start, limit);
    for (Matcher word = within(WORD, text, start, end); word.find(); ) {
      if (!HARMLESS_WORD.matcher(word.group()).matches()) return Collections.singletonList(new Literal(start, end));
    }
    return Collections.emptyList();
  }

  private String opening(Pattern pattern, int start, int limit) {
    Matcher match = within(pattern, text, start, Math.min(start + REACH, limit));
    return match.lookingAt() ? match.group() : "";
  }

  private int startOfEnding(Pattern pattern, int start, int end) {
    Matcher match = within(pattern, text, Math.max(start, end - REACH), end);
    return match.find() ? match.start() : end;
  }
}
