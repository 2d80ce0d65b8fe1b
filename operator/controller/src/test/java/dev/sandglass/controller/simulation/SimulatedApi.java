package dev.sandglass.controller.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.status.Reason;
import io.fabric8.kubernetes.api.model.DeleteOptions;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The API server of a simulated cluster, for a real Kubernetes client. Its watches move only when they are told to. */
public final class SimulatedApi {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();
    private static final Pattern PATH = Pattern.compile(
            ".*/v1[a-z0-9]*(?:/namespaces/(?<namespace>[^/]+))?/(?<kind>\\w+)(?:/(?<name>[^/]+))?(?:/status)?");

    private final SimulatedCluster cluster;
    private final Runnable meanwhile;
    private final Map<String, Stored<?>> kinds;
    private final List<Watch> watches = new CopyOnWriteArrayList<>();
    private final Map<String, Long> listedAt = new HashMap<>();
    private final Queue<Runnable> clientTasks = new ConcurrentLinkedQueue<>();
    private Throwable fatal;

    /** The reasons of the pool's Events. */
    public final List<Reason> told = new ArrayList<>();

    /** Patches and deletions of members that were given up, and may still reach the API server. */
    public final List<Supplier<?>> lateWrites = new ArrayList<>();

    record Answer(int code, String json) {}

    /** What a request is about. The namespace and the name may be null. */
    private record Target(String namespace, String kind, String name, Map<String, String> query) {
        static Target of(URI uri) {
            Matcher path = PATH.matcher(uri.getPath());
            assertThat(path.matches()).as(uri.toString()).isTrue();
            Map<String, String> query = Stream.ofNullable(uri.getQuery())
                    .flatMap(Pattern.compile("&")::splitAsStream)
                    .map(parameter -> parameter.split("=", 2))
                    .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1]));
            return new Target(path.group("namespace"), path.group("kind"), path.group("name"), query);
        }

        String selector() {
            return query.getOrDefault("labelSelector", query.getOrDefault("fieldSelector", ""));
        }

        boolean selects(HasMetadata resource) {
            Map<String, String> labels = resource.getMetadata().getLabels();
            return (namespace == null || namespace.equals(resource.getMetadata().getNamespace()))
                    && Stream.ofNullable(query.get("labelSelector"))
                            .flatMap(Pattern.compile(",")::splitAsStream)
                            .map(term -> term.split("=", 2))
                            .allMatch(term -> term.length == 2
                                    ? term[1].equals(labels.get(term[0]))
                                    : term[0].startsWith("!") != labels.containsKey(term[0].replace("!", "")));
        }
    }

    /** Follows the changes of one kind of resource, at its own pace. */
    public final class Watch {
        private final Target target;
        private final Consumer<String> listener;
        private final List<? extends Stored.Change<?>> changes;
        private int next;

        private Watch(Target target, Consumer<String> listener) {
            this.target = target;
            this.listener = listener;
            changes = kinds.get(target.kind()).changes();
            long version = Long.parseLong(target.query().get("resourceVersion"));
            next = (int) changes.stream()
                    .filter(change -> change.version() <= version)
                    .count();
        }

        /** Takes up to that many changes. */
        public void advance(int count) {
            for (int end = Math.min(changes.size(), next + count); next < end; next++) {
                Stored.Change<?> change = changes.get(next);
                if (target.selects(change.resource())) {
                    listener.accept(JSON.asJson(
                            Map.of("type", change.gone() ? "DELETED" : "MODIFIED", "object", change.resource())));
                    runClientTasks();
                }
            }
        }

        public void catchUp() {
            advance(changes.size());
        }

        /** The namespace, the kind and the selector. */
        @Override
        public String toString() {
            return (Objects.toString(target.namespace(), "") + " " + target.kind() + " " + target.selector()).strip();
        }
    }

    /**
     * Runs that while each request of a reconcile is on its way, and again while its answer is. A
     * KubernetesClientException from it loses either. Anything else that it throws ends the controller.
     */
    public SimulatedApi(SimulatedCluster cluster, Runnable meanwhile) {
        this.cluster = cluster;
        this.meanwhile = meanwhile;
        kinds = new TreeMap<>(Map.of(
                "sandboxpools",
                cluster.pools,
                "sandboxes",
                cluster.leases,
                "sandboxsnapshots",
                cluster.snapshots,
                "sandboxclocks",
                cluster.clocks,
                "pods",
                cluster.pods,
                "nodes",
                cluster.nodes,
                "services",
                cluster.services,
                "networkpolicies",
                cluster.policies,
                "events",
                cluster.warnings));
    }

    /** Drops the last client. Each first list of the new one lacks up to that many of the latest changes. */
    public KubernetesClient connect(KubernetesSerialization serialization, RandomGenerator random, int behind) {
        fatal = null;
        watches.clear();
        clientTasks.clear();
        kinds.forEach((kind, stored) -> listedAt.put(kind, stored.versionBefore(random.nextInt(behind + 1))));
        Config config = Config.empty();
        config.setMasterUrl("http://localhost/");
        config.setRequestRetryBackoffLimit(0);
        return new KubernetesClientBuilder()
                .withConfig(config)
                .withKubernetesSerialization(serialization)
                .withHttpClientFactory(() -> new DirectHttpClient.Builder(this))
                .withTaskExecutor(clientTasks::add)
                .build();
    }

    /** Does what the client would do on threads of its own, such as calling the informers' handlers. */
    public void runClientTasks() {
        while (!clientTasks.isEmpty()) {
            clientTasks.remove().run();
        }
    }

    public List<Watch> watches() {
        return watches.stream().sorted(Comparator.comparing(Watch::toString)).toList();
    }

    /** The first watch of a kind. Of pods, that is the members'. */
    public Watch watchOf(String kind) {
        return watches().stream()
                .filter(watch -> watch.target.kind().equals(kind))
                .findFirst()
                .orElseThrow();
    }

    /** Throws what has ended the controller, such as a failed assertion, which the client would take for a failed request. */
    public void throwIfEnded() {
        if (fatal instanceof Error error) {
            throw error;
        }
        if (fatal != null) {
            throw (RuntimeException) fatal;
        }
    }

    void watch(URI uri, Consumer<String> listener) {
        watches.add(new Watch(Target.of(uri), listener));
    }

    Answer answer(StandardHttpRequest request) {
        try {
            throwIfEnded();
            return new Answer(HttpURLConnection.HTTP_OK, JSON.asJson(serve(request)));
        } catch (KubernetesClientException e) {
            return failure(e.getCode(), e.getMessage());
        } catch (RuntimeException | AssertionError e) {
            fatal = e;
            return failure(HttpURLConnection.HTTP_INTERNAL_ERROR, "ended");
        }
    }

    private Object serve(StandardHttpRequest request) {
        Target target = Target.of(request.uri());
        if (target.query().containsKey("limit")) {
            return list(target, listedAt.get(target.kind()));
        }
        String body = request.bodyString();
        return switch (request.method() + " " + target.kind()) {
            case "POST pods" -> request(() -> create(JSON.unmarshal(body, Pod.class)));
            case "POST events" -> request(() -> record(JSON.unmarshal(body, Event.class)));
            case "PATCH pods" ->
                write(() -> patch(target.name(), JSON.unmarshal(body, Pod.class).getMetadata()));
            case "DELETE pods" -> write(() -> delete(target.name(), JSON.unmarshal(body, DeleteOptions.class)));
            case "PUT sandboxpools" ->
                request(() -> writeStatus(cluster.pools, JSON.unmarshal(body, SandboxPool.class)));
            case "PUT sandboxes" -> request(() -> writeStatus(cluster.leases, JSON.unmarshal(body, Sandbox.class)));
            case "GET pods", "GET sandboxes", "GET sandboxpools" ->
                request(() -> target.name() == null
                        ? list(target, cluster.version())
                        : kinds.get(target.kind()).require(target.name()));
            default -> throw new AssertionError("Not simulated: " + request.method() + " " + request.uri());
        };
    }

    private Object list(Target target, long version) {
        List<?> items = kinds.get(target.kind()).allAt(version).stream()
                .filter(target::selects)
                .toList();
        return Map.of("metadata", Map.of("resourceVersion", Long.toString(version)), "items", items);
    }

    private Pod create(Pod pod) {
        if (cluster.refusal != null) {
            throw Stored.failure(HttpURLConnection.HTTP_FORBIDDEN, cluster.refusal);
        }
        return cluster.pods.create(pod);
    }

    private Event record(Event event) {
        if (event.getInvolvedObject().getKind().equals("SandboxPool")) {
            told.add(Reason.of(event.getReason()).orElseThrow());
        }
        return event;
    }

    private Pod patch(String name, ObjectMeta patch) {
        return cluster.pods.update(name, patch.getResourceVersion(), patched -> {
            ObjectMeta metadata = patched.getMetadata();
            metadata.getLabels().putAll(patch.getLabels());
            metadata.getAnnotations().putAll(patch.getAnnotations());
            if (!patch.getOwnerReferences().isEmpty()) {
                metadata.setOwnerReferences(patch.getOwnerReferences());
            }
        });
    }

    private Pod delete(String name, DeleteOptions options) {
        return cluster.pods.update(name, options.getPreconditions().getResourceVersion(), deleted -> {
            if (!deleted.getMetadata()
                    .getUid()
                    .equals(options.getPreconditions().getUid())) {
                throw Stored.failure(HttpURLConnection.HTTP_CONFLICT, "another UID");
            }
            deleted.getMetadata().setDeletionTimestamp(cluster.instant().toString());
        });
    }

    private static <S, T extends CustomResource<?, S>> T writeStatus(Stored<T> stored, T sent) {
        return stored.update(sent, updated -> updated.setStatus(sent.getStatus()));
    }

    private static Answer failure(int code, String message) {
        return new Answer(
                code,
                JSON.asJson(
                        new StatusBuilder().withCode(code).withMessage(message).build()));
    }

    private <T> T write(Supplier<T> serve) {
        try {
            return request(serve);
        } catch (RuntimeException e) {
            lateWrites.add(serve);
            throw e;
        }
    }

    private <T> T request(Supplier<T> serve) {
        meanwhile.run();
        T answer = serve.get();
        meanwhile.run();
        return answer;
    }
}
