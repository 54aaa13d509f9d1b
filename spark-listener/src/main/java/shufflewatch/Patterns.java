package shufflewatch;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes patterns mean what they do in JavaScript, where the same ones run. */
final class Patterns {
  static final String ANY = "(?s:.)";

  private Patterns() {}

  static Pattern compile(String regex) {
    return compile(regex, 0);
  }

  static Pattern ignoringCase(String regex) {
    return compile(regex, Pattern.CASE_INSENSITIVE);
  }

  /** In JavaScript, white space includes Unicode's. */
  static Pattern compile(String regex, int flags) {
    return Pattern.compile(regex.replace("\\s", "\\p{IsWhite_Space}"), flags);
  }

  /** A matcher of so much of the text as lies between the two positions. */
  static Matcher within(Pattern pattern, String text, int start, int end) {
    int last = Math.min(end, text.length());
    return pattern.matcher(text).region(Math.min(Math.max(start, 0), last), last);
  }
}
