package shufflewatch;

import static java.util.regex.Pattern.CASE_INSENSITIVE;
import static java.util.regex.Pattern.MULTILINE;
import static java.util.stream.Collectors.toList;
import static shufflewatch.Patterns.ANY;
import static shufflewatch.Patterns.compile;
import static shufflewatch.SecretNames.MASK;
import static shufflewatch.SecretNames.SECRET_WORD;
import static shufflewatch.SecretNames.isSecretName;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Masks secrets in free text: SQL, plans, error messages. The patterns are those of
 * src/listener/redaction/scrub-text.ts, and the test vectors hold the two together. Plans reach tens of
 * megabytes, so every pattern either looks a bounded distance ahead or consumes what it scans.
 */
final class TextScrubber {
  private static final String UNMASKED = "(?!\\*{9})";

  // Plans print a column as `token#12` or `token:string`. Neither is an assignment, so join keys survive.
  private static final String NAME = SECRET_WORD + "[\\w.-]{0,128}";
  private static final String ASSIGN = "\\s{0,16}(?:=>?|->)\\s{0,16}|: {1,16}";
  private static final String IN_DOUBLE_QUOTES = "[^\"\\\\]*(?:\\\\" + ANY + "[^\"\\\\]*){0,999}";
  private static final String QUOTED =
      "'[^'\\\\]*(?:(?:\\\\" + ANY + "|'')[^'\\\\]*){0,999}'?|\"" + IN_DOUBLE_QUOTES + "\"";
  private static final String BARE = "\\{[^}]{0,999}\\}|(?:Bearer )?[^\\s;&\"]*[^\\s;&\",)\\]']";

  /** What SQL compares a column such as `token` with: `= b.token`, `= 5`, `= true`, or a call that is masked already. */
  private static final String OPERAND =
      " = (?:(?:[a-z_]\\w{0,31}\\.[a-z_]\\w{0,63}|\\d{1,3}|true|false|null|\\(select)(?:[\\s,;)]|\\z)"
          + "|[\\w(]{1,64}['\"]?\\*{9})";

  /** `password 'x'`, `"token":"x"`, `secret -> x`, `;pwd={x}`, `&sig=x` */
  private static final Pattern NAMED_SECRET =
      compile(
          String.format(
              "(%1$s['\"`]?)(?:(%2$s|:|\\s{1,16})(%3$s)|(?!%4$s)(%2$s)%5$s(?:%6$s))",
              NAME, ASSIGN, QUOTED, OPERAND, UNMASKED, BARE),
          CASE_INSENSITIVE);

  /** After a colon, these are a column's type in a schema, a port or a line number. */
  private static final String TYPE_OR_NUMBER =
      "(?:string|(?:var)?char|binary|boolean|(?:tiny|small|big)?int|float|double|decimal|date"
          + "|time(?:stamp\\w{0,4})?|interval|array|map|struct|variant|vector|void|\\d{1,5})(?!\\w)";

  private static final Pattern[] OTHER_FORMS = {
    // .option("password", "x") and ['--password', 'x']
    form("['\"],\\s{0,16}'", "[^'\\\\]*(?:\\\\" + ANY + "[^'\\\\]*){0,999}"),
    form("['\"],\\s{0,16}\"", IN_DOUBLE_QUOTES),
    // JSON inside a JSON string
    form("\\\\\": ?\\\\\"", "[^\"]*(?=\\\\\")|[^\"]+\\z"),
    // A Scala pair: (password,x)
    form(",(?<=\\([\\w.-]{1,256},)", "[^\\s,()]+(?=\\))"),
    form(" (?<=--[\\w.-]{1,256} )", "[^\\s'\"-][^\\s]*"),
    form(">", "[^<>]{1,999}(?=</)"),
    form(":(?!" + TYPE_OR_NUMBER + ")", "[^\\s'\",;:<>()\\[\\]{}/][^\\s'\",;)]*"),
    // Cut off before its closing quote
    form("\\s{0,16}[=:]\\s{0,16}\"", "[^\"]+\\z"),
    // A header's value starts with a scheme, and there are many
    form("(?<=authorization): {1,16}", "[^\\s'\"][^\\n'\"]*"),
  };

  /** `://user:password@` unless the colon starts a port, `https://token@`, and Oracle's `user/password@` */
  private static final Pattern URL_PASSWORD =
      compile(
          "(://[^\\s/:@]{0,256}:(?!\\d{1,5}[/,;?\\]]))[^\\s'\"]{1,512}@"
              + "|(https?://)[^\\s/:@'\"]{1,512}@"
              + "|(jdbc:oracle:\\w{1,8}:[^\\s/@]{1,128}/)[^\\s@]{1,256}@",
          0);

  private static final Pattern SET_STATEMENT =
      compile(
          "(?:^|;|\\*/)[ \\t]{0,64}SET\\s{1,64}`?([\\w.:-]{1,256})`?\\s{0,64}= ?",
          CASE_INSENSITIVE | MULTILINE);
  private static final Pattern OPENS_LINE = compile("\\s*SET", CASE_INSENSITIVE);
  /** The SET that follows this is a clause of UPDATE or MERGE, unless the word stands in a comment. */
  private static final Pattern UPDATE_HEAD =
      compile("(?:^|\\n)[^-*\\n]*(?<!\\w)UPDATE(?:\\s+[\\w.`]+){0,3}\\s*\\z", CASE_INSENSITIVE);
  /** How the plan of a SET statement prints it. */
  private static final Pattern SET_ARGUMENTS = compile("\\(([\\w.:-]{1,256}),Some\\(", 0);

  /** Most text has none of the above, and one search costs less than all of them. */
  private static final Pattern SUSPECT =
      compile(
          String.format(
              "(?=[acdehpst@=])(?:%s|%s|%s|@|(?<!\\w)Set(?:\\s|Command))",
              SECRET_WORD, FunctionKind.KEY_FUNCTION, ErrorExcerpts.HEAD),
          CASE_INSENSITIVE);

  /** A mask can change how the text around it reads. Going on until nothing changes lets every route agree. */
  private static final int MAX_PASSES = 4;

  private TextScrubber() {}

  static String scrub(String text) {
    return scrubberOf(Collections.singletonList(text), new HashSet<>()).orElse(UnaryOperator.identity()).apply(text);
  }

  /**
   * For texts that belong together, as those of one event do. Empty if none of them can hold a secret.
   *
   * @param secrets What is known of their secret literals. It learns what these texts add.
   */
  static Optional<UnaryOperator<String>> scrubberOf(List<String> texts, Set<String> secrets) {
    if (secrets.isEmpty() && texts.stream().noneMatch(SUSPECT.asPredicate())) return Optional.empty();
    List<String> originals = texts.stream().distinct().collect(toList());
    List<String> scrubbed = originals;
    for (int pass = 0; pass < MAX_PASSES; pass++) {
      List<String> before = scrubbed;
      scrubbed = SecretLiterals.mask(before, secrets).stream().map(TextScrubber::maskCredentials).collect(toList());
      if (scrubbed.equals(before)) break;
    }
    Map<String, String> results = new HashMap<>();
    for (int i = 0; i < originals.size(); i++) results.put(originals.get(i), scrubbed.get(i));
    return Optional.of(text -> results.getOrDefault(text, text));
  }

  private static String maskCredentials(String text) {
    if (!SUSPECT.matcher(text).find()) return text;
    String rest = maskSetValue(ErrorExcerpts.mask(text), SET_STATEMENT);
    if (rest.contains("SetCommand")) rest = maskSetValue(rest, SET_ARGUMENTS);
    rest = URL_PASSWORD.matcher(rest).replaceAll("$1$2$3" + MASK + "@");
    if (!isSecretName(rest)) return rest;
    for (Pattern form : OTHER_FORMS) rest = form.matcher(rest).replaceAll("$1" + MASK);
    return maskNamedSecrets(rest);
  }

  private static String maskNamedSecrets(String text) {
    StringBuffer masked = new StringBuffer();
    Matcher secret = NAMED_SECRET.matcher(text);
    while (secret.find()) {
      String quote = secret.start(3) < 0 ? "" : text.substring(secret.start(3), secret.start(3) + 1);
      secret.appendReplacement(masked, "$1$2$4" + quote + MASK + quote);
    }
    return secret.appendTail(masked).toString();
  }

  /** SET takes the whole rest of its statement as the value, line breaks included. */
  private static String maskSetValue(String text, Pattern pattern) {
    for (Matcher set = pattern.matcher(text); set.find(); ) {
      boolean isClause =
          OPENS_LINE.matcher(set.group()).lookingAt()
              && UPDATE_HEAD.matcher(linesBefore(text, set.start())).find();
      if (!isClause && !AllowedSettings.contains(set.group(1))) return text.substring(0, set.end()) + MASK;
    }
    return text;
  }

  /** Whole lines only, so that a comment is seen from its start. */
  private static String linesBefore(String text, int end) {
    int reach = 256;
    return end <= reach ? text.substring(0, end) : text.substring(end - reach, end).replaceFirst("^.*", "");
  }

  /** What stands between a name and its secret in a program or a command line, and how far the secret reaches. */
  private static Pattern form(String between, String secret) {
    return compile("(" + NAME + between + ")" + UNMASKED + "(?:" + secret + ")", CASE_INSENSITIVE);
  }
}
