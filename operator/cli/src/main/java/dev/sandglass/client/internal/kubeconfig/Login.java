package dev.sandglass.client.internal.kubeconfig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandglass.client.SandglassException;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Gets a user's credential, puts it on each request, and gets another when it has expired or is refused. */
final class Login implements Interceptor {
    private static final String HEADER = "Authorization";

    /** Other programs replace tokens and certificates in their files. */
    private static final Duration READ_AGAIN_AFTER = Duration.ofMinutes(1);

    private final boolean interactive;
    private final InstantSource clock;
    private Kubeconfig.Context context;
    private @Nullable Credential credential;

    /** Reads the user's files, but runs no plugin and asks no provider yet. */
    Login(Kubeconfig.Context context, boolean interactive, InstantSource clock) {
        this.context = context;
        this.interactive = interactive;
        this.clock = clock;
        // kubectl sends no credentials in the clear.
        credential = new Server(context.cluster()).usesTls() ? stored().orElse(null) : Credential.NONE;
    }

    synchronized Optional<ClientCertificate> knownCertificate() {
        return Optional.ofNullable(credential).flatMap(Credential::certificate);
    }

    synchronized Credential current() {
        if (credential != null && clock.instant().isAfter(credential.goodUntil())) {
            forget();
        }
        if (credential == null) {
            credential = stored().orElseGet(this::fetch);
        }
        return credential;
    }

    @Override
    public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
        current().authorization().ifPresent(value -> builder.setHeader(HEADER, value));
    }

    @Override
    public CompletableFuture<Boolean> afterFailure(BasicBuilder builder, HttpResponse<?> response, RequestTags tags) {
        if (response.code() != 401) {
            return CompletableFuture.completedFuture(false);
        }
        Optional<String> refused = Optional.ofNullable(response.request().header(HEADER));
        Optional<String> next = replace(refused).authorization();
        next.ifPresent(value -> builder.setHeader(HEADER, value));
        return CompletableFuture.completedFuture(next.isPresent() && !next.equals(refused));
    }

    /** Of several threads that are refused at once, one logs in. */
    private synchronized Credential replace(Optional<String> refused) {
        if (credential != null
                && !credential.equals(Credential.NONE)
                && credential.authorization().equals(refused)) {
            forget();
        }
        return current();
    }

    private void forget() {
        credential = null;
        try {
            // Once the context leads elsewhere, its user's secrets are not for this server.
            context = context.kubeconfig()
                    .context(context.name())
                    .filter(latest -> latest.cluster()
                            .text("server")
                            .equals(context.cluster().text("server")))
                    .orElse(context);
        } catch (SandglassException e) {
            // The file has gone or is being written. What it held before will do.
        }
    }

    /** What the kubeconfig and its files hold. Empty if the credential must be fetched. */
    private Optional<Credential> stored() {
        Section user = context.user();
        Optional<String> authorization = authorization(user);
        Optional<ClientCertificate> certificate = ClientCertificate.of(user);
        boolean fetched =
                authorization.isEmpty() && (user.has("auth-provider") || (user.has("exec") && certificate.isEmpty()));
        return fetched ? Optional.empty() : Optional.of(new Credential(authorization, certificate, soon()));
    }

    private Credential fetch() {
        return context.user().has("auth-provider")
                ? new Credential(
                        new AuthProvider(context).authorization(), ClientCertificate.of(context.user()), soon())
                : new ExecPlugin(context, interactive).run();
    }

    private static Optional<String> authorization(Section user) {
        if (user.has("tokenFile") && (!user.has("token") || Files.isReadable(user.path("tokenFile")))) {
            return Credential.bearer(new String(user.fileContent("tokenFile"), UTF_8), user, "tokenFile");
        }
        if (user.has("token")) {
            return Credential.bearer(user.text("token"), user, "token");
        }
        return user.has("username")
                ? Optional.of(HttpClientUtils.basicCredentials(user.text("username"), user.text("password")))
                : Optional.empty();
    }

    private Instant soon() {
        return clock.instant().plus(READ_AGAIN_AFTER);
    }
}
