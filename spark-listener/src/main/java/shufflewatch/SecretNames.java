package shufflewatch;

import static shufflewatch.Patterns.ignoringCase;

import java.util.regex.Pattern;

/** The names that mark a secret, as in src/spark/secrets/names.ts. */
final class SecretNames {
  /** The mask that Spark itself uses. */
  static final String MASK = "*********(redacted)";

  private static final String INNOCENT_ENDING =
      "(?:s?|\\w{0,24}_)(?:count|cnt|type|kind|length|len|size|date|time|timestamp|expiry|status|version"
          + "|(?<=_)(?:at|ts))|(?<=token)(?:_?id|i[sz]e[rd]?)|(?<=secret)ary";

  // The look at the first letter spares most places a try of every word.
  static final String SECRET_WORD =
      "(?=[acepst])(?:secret|passw(?:or)?d|passphrase|pwd|token|credential|authorization|signature"
          + "|(?<!\\w)sig(?!\\w)|(?:access|account|api|private|encryption)[._-]?key)"
          + "(?!(?:" + INNOCENT_ENDING + ")(?![\\w-]|\\.\\w))";

  private static final Pattern SECRET_NAME = ignoringCase(SECRET_WORD);
  private static final Pattern INNOCENT_COLUMN =
      ignoringCase(
          "(?:^|\\.)(?:(?:has|is|num)_\\w+|(?:n|total|max|min|avg|prompt|completion|input|output)_tokens)\\z");

  private SecretNames() {}

  static boolean isSecretName(String name) {
    return SECRET_NAME.matcher(name).find();
  }

  static boolean isSecretColumn(String name) {
    return isSecretName(name) && !INNOCENT_COLUMN.matcher(name).find();
  }
}
