package dev.sandglass.e2e.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Every later version of a namespace's pods, in the API server's order, so that no brief overshoot goes unseen. */
final class MemberHistory implements Watcher<Pod>, AutoCloseable {
    private final Watch watch;
    private final Set<String> present = new HashSet<>();
    private final Map<String, Set<String>> leasesByMember = new HashMap<>();
    private int most;
    private WatcherException broken;

    MemberHistory(TestNamespace namespace) {
        var pods = namespace.client().pods();
        watch = pods.withResourceVersion(pods.list().getMetadata().getResourceVersion())
                .watch(this);
    }

    /** The most pods that existed at once. */
    synchronized int most() {
        assertThat(broken).isNull();
        return most;
    }

    /** For each pod that there has been, the leases that have owned it. */
    synchronized Map<String, Set<String>> leasesByMember() {
        assertThat(broken).isNull();
        return Map.copyOf(leasesByMember);
    }

    @Override
    public synchronized void eventReceived(Action action, Pod pod) {
        String name = pod.getMetadata().getName();
        if (action == Action.DELETED) {
            present.remove(name);
        } else {
            present.add(name);
        }
        most = Math.max(most, present.size());
        Set<String> leases = leasesByMember.computeIfAbsent(name, key -> new HashSet<>());
        pod.getMetadata().getOwnerReferences().stream()
                .filter(owner -> owner.getKind().equals("Sandbox"))
                .forEach(owner -> leases.add(owner.getName()));
    }

    @Override
    public synchronized void onClose(WatcherException cause) {
        broken = cause;
    }

    @Override
    public void close() {
        watch.close();
    }
}
