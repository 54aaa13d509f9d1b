package shufflewatch;

import static shufflewatch.Patterns.ANY;
import static shufflewatch.Patterns.compile;
import static shufflewatch.SecretNames.MASK;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Masks what an error quotes of the SQL and of the data, as src/spark/secrets/error-excerpts.ts does. */
final class ErrorExcerpts {
  static final String HEAD = "== SQL";

  private static final Pattern EXCERPT =
      compile("(" + HEAD + "[^\\n(]{0,256}\\(line [^\\n]{1,64}\\n)((?s).*?)(?=\\n\\n|\\n\\tat |\\z)");
  private static final Pattern END_OF_STRING =
      compile("\\.\\.\\.[^'\"\\n]*(?:[^'\"\\s(,=]|(?=['\"](?:[\\s),]|\\z)))(['\"])");
  private static final Pattern VALUE_AT_FAULT =
      compile("(The value ')(?:(?!The value ')" + ANY + "){1,1000}?(?=' of the type )");

  private ErrorExcerpts() {}

  static String mask(String text) {
    if (!text.contains(HEAD)) return text;
    StringBuffer masked = new StringBuffer();
    boolean isAboutSecret = false;
    Matcher excerpt = EXCERPT.matcher(text);
    while (excerpt.find()) {
      isAboutSecret |= SecretNames.isSecretName(excerpt.group());
      excerpt.appendReplacement(masked, "$1" + Matcher.quoteReplacement(maskExcerpt(excerpt.group(2))));
    }
    excerpt.appendTail(masked);
    return isAboutSecret ? VALUE_AT_FAULT.matcher(masked).replaceAll("$1" + MASK) : masked.toString();
  }

  private static String maskExcerpt(String sql) {
    if (SqlLiterals.isStatement(sql) && !sql.contains("...\n")) return sql;
    Matcher cut = END_OF_STRING.matcher(sql);
    boolean isCut = cut.lookingAt();
    String rest = isCut ? sql.substring(cut.end()) : sql;
    return (isCut ? "..." + MASK + cut.group(1) : "") + Literal.withMasks(rest, SqlLiterals.of(rest));
  }
}
