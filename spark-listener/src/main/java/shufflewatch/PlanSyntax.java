package shufflewatch;

import static shufflewatch.Patterns.compile;
import static shufflewatch.Patterns.within;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The parts of a plan's text that are surely Spark's own, as in src/spark/secrets/plan-syntax.ts. */
final class PlanSyntax {
  static final String NAME = "[\\w.\\u00c0-\\ud7ff]";
  static final String ID = "#\\d+L?";
  static final String COMPARISON = "<=>|<>|[<>!]?=|[<>]";
  static final String HEADING =
      String.join(
          "|",
          "\\n[ :|]*[+:]- (?:\\*\\(\\d+\\) |['!*])?\\w*",
          "\\n[A-Z][A-Za-z ]{0,32}(?:\\[\\d+\\])? ?: ",
          "(?:^|\\n)(?:\\*\\(\\d+\\) |['!*])?[A-Z]\\w* (?=[\\[(]|" + NAME + "{0,256}#)",
          "\\n{1,4}(?=\\(\\d+\\) [A-Z]|={2,5} [A-Z]|\\tat |\\z)",
          ",? (?:\\w{0,32}Filters|Pushed\\w{1,32}|Format|Location|ReadSchema): ");
  static final String COLUMN = "(?<!" + NAME + ")" + NAME + "*" + ID;

  private static final Pattern ANY_COLUMN = compile(COLUMN);
  private static final Pattern DECLARATION =
      compile(
          String.join(
              "|",
              "\\[(?<![(,\\[]\\[|[<=>] \\[|In\\([^()]{1,128}, \\[)(?<list>[^()\\[\\]]*)\\]",
              "(?: AS |isnotnull\\()[^()\\[\\],#]{1,256}" + ID + "(?=[,)\\]])",
              "\\((?<name>\\w{1,128})" + ID + " [^\\s]{1,3} \\k<name>" + ID + "\\)"));
  private static final Pattern LISTED_COLUMN = compile("[^#]*" + ID + "| ?\\.\\.\\. \\d+ more fields");
  private static final Pattern AFTER_COLUMN = compile("[\\s,.\\[\\])]?");
  private static final Pattern GENERATED = compile("(?:END|subquery|dynamicpruning)#");

  private PlanSyntax() {}

  /** A password can look just like a column with its id. So only what a plan lists somewhere counts as a column. */
  static Set<String> declaredColumns(List<String> texts) {
    Set<String> columns = new HashSet<>();
    for (String text : texts) {
      if (!text.contains("#")) continue;
      Matcher match = DECLARATION.matcher(text);
      for (int at = 0; match.find(at); ) {
        String list = match.group("list");
        boolean declares = list == null || Arrays.stream(list.split(",", -1)).allMatch(PlanSyntax::isListedColumn);
        if (declares) {
          for (Matcher column = ANY_COLUMN.matcher(match.group()); column.find(); ) columns.add(column.group());
        }
        // A list of expressions can still hold aliases.
        at = declares ? match.end() : match.start() + 1;
      }
    }
    return columns;
  }

  private static boolean isListedColumn(String item) {
    return LISTED_COLUMN.matcher(item).matches() && !item.contains(" AS ");
  }

  static boolean isColumnAt(String text, int at, String column, Set<String> declared) {
    int end = at + column.length();
    if (!within(AFTER_COLUMN, text, end, end + 1).matches()) return false;
    if (column.startsWith("#")) return text.startsWith(")", at - 1) || text.startsWith("[id=", at - 4);
    return declared.contains(column) || GENERATED.matcher(column).lookingAt() || text.startsWith("lambda ", at - 7);
  }
}
