package shufflewatch;

import static java.util.stream.Collectors.toList;
import static shufflewatch.Patterns.ANY;
import static shufflewatch.Patterns.compile;
import static shufflewatch.Patterns.ignoringCase;
import static shufflewatch.SecretNames.MASK;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Masks the literals that are compared with a secret column or given as a key, and every copy of one, as
 * src/spark/secrets/secret-literals.ts does. An instance holds the literals of one text.
 */
final class SecretLiterals {
  private static final Pattern MARKS_SECRET = ignoringCase(SecretNames.SECRET_WORD + "|" + FunctionKind.KEY_FUNCTION);
  private static final Pattern CUT_FILTERS =
      compile("(?<=Filters: \\[)(?:(?!Filters: )" + ANY + "){1,1000}?(?=\\.\\.\\.(?:, [A-Z]\\w+: |\\n|\\z))");
  private static final Pattern BETWEEN_PARTS = compile("[,%)\\]]");
  private static final Pattern PUNCTUATION = compile("[\\p{ASCII}&&\\P{Alnum}]+");

  private final String text;
  private final List<Literal> unquoted;
  private final List<Literal> quoted;

  /** A plan can quote SQL, so it is read both ways. A quote within one of its own secrets opens no string. */
  private SecretLiterals(String text, Set<String> columns) {
    this.text = text;
    unquoted = SqlLiterals.isStatement(text) ? Collections.emptyList() : PlanLiterals.of(text, columns);
    String blanked =
        Literal.withMasks(text, secretAmong(unquoted), length -> String.join("", Collections.nCopies(length, "_")));
    quoted = SqlLiterals.of(blanked);
  }

  /**
   * @param texts All the texts of one event, which explain each other.
   * @param secrets Parts of the secret literals that are known already. Those found here are added.
   */
  static List<String> mask(List<String> texts, Set<String> secrets) {
    List<String> marked = texts.stream().filter(MARKS_SECRET.asPredicate()).collect(toList());
    if (marked.isEmpty() && secrets.isEmpty()) return texts;

    Set<String> columns = PlanSyntax.declaredColumns(texts);
    Map<String, SecretLiterals> found = new HashMap<>();
    boolean hasSecrets = !secrets.isEmpty();
    for (String text : marked) {
      found.put(text, new SecretLiterals(text, columns));
      hasSecrets |= found.get(text).addTo(secrets);
    }
    if (!hasSecrets) return texts;
    return texts.stream()
        .map(text -> (found.containsKey(text) ? found.get(text) : new SecretLiterals(text, columns)).masked(secrets))
        .collect(toList());
  }

  private boolean addTo(Set<String> secrets) {
    List<Literal> own = secretAmong(unquoted);
    own.addAll(secretAmong(quoted));
    for (Literal literal : own) secrets.addAll(partsOf(literal));
    return !own.isEmpty();
  }

  private String masked(Set<String> secrets) {
    List<Literal> masked = new ArrayList<>();
    // In a plan, one literal may be a whole list.
    for (Literal literal : unquoted) {
      if (literal.isSecret || partsOf(literal).stream().anyMatch(secrets::contains)) masked.add(literal);
    }
    for (Literal literal : quoted) {
      List<String> parts = partsOf(literal);
      if (literal.isSecret || (!parts.isEmpty() && secrets.containsAll(parts))) masked.add(literal);
    }
    return CUT_FILTERS.matcher(Literal.withMasks(text, masked)).replaceAll(MASK);
  }

  private List<String> partsOf(Literal literal) {
    return BETWEEN_PARTS
        .splitAsStream(text.substring(literal.start, literal.end).replace(MASK, ""))
        .map(part -> PUNCTUATION.matcher(part).replaceAll("").toLowerCase(Locale.ROOT))
        .filter(part -> !part.isEmpty())
        .collect(toList());
  }

  private static List<Literal> secretAmong(List<Literal> literals) {
    List<Literal> secret = new ArrayList<>(literals);
    secret.removeIf(literal -> !literal.isSecret);
    return secret;
  }
}
