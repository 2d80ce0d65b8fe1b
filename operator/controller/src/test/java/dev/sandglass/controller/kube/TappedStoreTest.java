package dev.sandglass.controller.kube;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TappedStoreTest {
    private final List<String> told = new ArrayList<>();
    private final TappedStore<Pod> store = new TappedStore<>(
            pod -> told.add("seen " + Integer.parseInt(pod.getMetadata().getUid())),
            pod -> told.add("gone " + pod.getMetadata().getUid()),
            pod -> pod.getMetadata().getLabels().get("pool"));

    @Test
    void anotherUidOrIdentityUnderTheSameNameEndsTheObjectBefore() {
        store.put("key", pod("1", "a"));
        store.put("key", pod("1", "a"));
        store.put("key", pod("2", "a"));
        store.put("key", pod("2", "b"));
        store.remove("key");

        assertThat(told).containsExactly("seen 1", "seen 1", "gone 1", "seen 2", "gone 2", "seen 2", "gone 2");
    }

    @Test
    void objectThatBreaksTheListenerIsStoredAndStopsNoOther() {
        store.put("bad", pod("not a number", "a"));
        store.put("good", pod("1", "a"));

        assertThat(store.keySet()).containsExactlyInAnyOrder("bad", "good");
        assertThat(told).containsExactly("seen 1");
    }

    private static Pod pod(String uid, String pool) {
        return new PodBuilder()
                .withNewMetadata()
                .withName("pod")
                .withUid(uid)
                .addToLabels("pool", pool)
                .endMetadata()
                .build();
    }
}
