package dev.sandglass.controller.pool;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.controller.pod.PodView;
import io.fabric8.kubernetes.api.model.PodList;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;

/** Brings a ledger up to date from the API server, where a watch's word is not enough. */
final class LedgerRefresher {
    private final PoolApi api;
    private final Map<Ledger, Object> listing = Collections.synchronizedMap(new WeakHashMap<>());

    LedgerRefresher(PoolApi api) {
        this.api = api;
    }

    /** The caches of a new leader may not show the last writes of the one before. Callers that meet share one list. */
    void listOnce(Ledger ledger) {
        if (!ledger.isListed() && ledger.pool().isPresent()) {
            synchronized (listing.computeIfAbsent(ledger, key -> new Object())) {
                if (!ledger.isListed()) {
                    list(ledger);
                }
            }
        }
    }

    void list(Ledger ledger) {
        pool(ledger);
        PodList pods = api.listMembers(ledger.id());
        ledger.listed(
                pods.getItems().stream().map(PodView::new).toList(),
                Long.parseLong(pods.getMetadata().getResourceVersion()));
    }

    void pool(Ledger ledger) {
        Optional<SandboxPool> known = ledger.pool();
        long latestLease = ledger.latestLease();
        SandboxPool pool = api.getPool(ledger.id());
        if (pool != null) {
            ledger.saw(pool);
        } else {
            known.ifPresent(gone -> ledger.poolIsGone(gone.getMetadata().getUid()));
        }
        ledger.poolWasReadAfter(latestLease);
    }

    /** After a write that met another version of the member, or none. */
    void member(Ledger ledger, Member member) {
        Optional<PodView> pod = pod(ledger, ResourceID.fromResource(member.pod().pod()));
        if (pod.filter(found -> found.uid().equals(member.uid())).isEmpty()) {
            ledger.podIsGone(member.uid());
        }
    }

    /** Empty unless a pod of that name has the pool's label. */
    Optional<PodView> pod(Ledger ledger, ResourceID id) {
        Optional<PodView> pod = Optional.ofNullable(api.getPod(id))
                .filter(found -> Member.poolOf(found).equals(ledger.id().getName()))
                .map(PodView::new);
        pod.ifPresent(ledger::fetched);
        return pod;
    }
}
