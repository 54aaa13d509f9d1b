import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;

/** Adds every certificate of a PEM file to the trust store of the JDK that runs this. keytool adds only the first. */
class TrustCertificates {
  public static void main(String[] args) throws Exception {
    var file = Path.of(System.getProperty("java.home"), "lib", "security", "cacerts");
    var password = "changeit".toCharArray();
    var store = KeyStore.getInstance(file.toFile(), password);
    try (var pem = Files.newInputStream(Path.of(args[0]))) {
      for (var certificate : CertificateFactory.getInstance("X.509").generateCertificates(pem))
        store.setCertificateEntry("system-" + store.size(), certificate);
    }
    // The file is a hard link into conda's package cache, which must not change.
    Files.delete(file);
    try (var out = Files.newOutputStream(file)) {
      store.store(out, password);
    }
  }
}
