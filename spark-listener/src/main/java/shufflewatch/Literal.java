package shufflewatch;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;

/** Where a literal stands in a text, without its quotes. */
final class Literal {
  final int start;
  final int end;
  /** It is compared with a secret column, or given as a key. */
  boolean isSecret;

  Literal(int start, int end) {
    this.start = start;
    this.end = end;
  }

  static String withMasks(String text, List<Literal> literals) {
    return withMasks(text, literals, length -> SecretNames.MASK);
  }

  /** Literals that touch or overlap get one mask. */
  static String withMasks(String text, List<Literal> literals, IntFunction<String> maskOfLength) {
    if (literals.isEmpty()) return text;
    List<Literal> sorted = new ArrayList<>(literals);
    sorted.sort(Comparator.comparingInt(literal -> literal.start));
    StringBuilder masked = new StringBuilder();
    int done = 0;
    for (int i = 0; i < sorted.size(); ) {
      int start = sorted.get(i).start;
      masked.append(text, done, start);
      for (done = start; i < sorted.size() && sorted.get(i).start <= done; i++) {
        done = Math.max(done, sorted.get(i).end);
      }
      masked.append(maskOfLength.apply(done - start));
    }
    return masked.append(text, done, text.length()).toString();
  }
}
