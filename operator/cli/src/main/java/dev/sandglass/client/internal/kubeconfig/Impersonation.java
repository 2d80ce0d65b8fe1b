package dev.sandglass.client.internal.kubeconfig;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Makes each request as the user that {@code as} names. Fabric8's own knows no UID, and escapes no key. */
final class Impersonation implements Interceptor {
    private final List<Map.Entry<String, String>> headers = new ArrayList<>();

    Impersonation(Section user) {
        if (user.has("as")) {
            add("User", user, "as", List.of(user.text("as")));
        }
        if (user.has("as-uid")) {
            add("Uid", user, "as-uid", List.of(user.text("as-uid")));
        }
        add("Group", user, "as-groups", user.texts("as-groups"));
        Section extra = user.map("as-user-extra");
        for (String key : extra.names()) {
            add("Extra-" + URLEncoder.encode(key, UTF_8).replace("+", "%20"), extra, key, extra.texts(key));
        }
        if (!headers.isEmpty() && !user.has("as")) {
            throw user.refuse("as", "is missing, which as-uid, as-groups and as-user-extra need");
        }
    }

    @Override
    public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
        headers.forEach(header -> builder.header(header.getKey(), header.getValue()));
    }

    private void add(String header, Section fields, String field, List<String> values) {
        for (String value : values) {
            // Java would send other bytes than kubectl, and so name someone else.
            if (!value.matches("\\p{Print}*")) {
                throw fields.refuse(field, "has a character outside printable ASCII, which is not supported");
            }
            headers.add(Map.entry("Impersonate-" + header, value));
        }
    }
}
