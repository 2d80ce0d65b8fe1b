package dev.sandglass.controller.pool;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Optional;

/** Hands members to leases. It runs in the lease's own reconcile, so leases are served side by side and before refills. */
public final class LeaseDesk {
    /** After that many have met a changed pod, the lease is woken for the next. */
    private static final int CLAIMS_AT_ONCE = 3;

    private final Ledgers ledgers;
    private final PoolApi api;
    private final LedgerRefresher refresher;

    /** What a lease gets. */
    public sealed interface Outcome {}

    /** The pod belongs to the lease. */
    public record Served(PodView pod) implements Outcome {}

    /** The lease is woken when there is a member for it, or another reason to wait. */
    public record Waiting(Verdict verdict) implements Outcome {}

    LeaseDesk(Ledgers ledgers, PoolApi api, LedgerRefresher refresher) {
        this.ledgers = ledgers;
        this.api = api;
        this.refresher = refresher;
    }

    /** The pod that was claimed for the lease, whether or not its status says so yet. */
    public Optional<PodView> memberOf(Sandbox lease) {
        return ledgers.of(lease)
                .flatMap(ledger -> ledger.memberOf(lease.getMetadata().getUid()));
    }

    /** What a lease that waits must keep in its status, so that the next leader finds the same order. */
    public Optional<Long> ticketOf(Sandbox lease) {
        return ledgers.of(lease)
                .flatMap(ledger -> ledger.ticketOf(lease.getMetadata().getUid()));
    }

    /** Claims a member, if it is the lease's turn. */
    public Outcome serve(Sandbox lease) {
        String uid = lease.getMetadata().getUid();
        Ledger ledger = ledgers.of(lease).orElse(null);
        if (ledger == null) {
            return new Waiting(WaitReasons.explain(Ledgers.poolOf(lease), new Plan.Absent(), false, Optional.empty()));
        }
        refresher.listOnce(ledger);
        for (int i = 0; i < CLAIMS_AT_ONCE && ledger.hasOffer(uid); i++) {
            // The pools' watch may be behind that of the leases, and a lease that follows an edit gets no old member.
            if (ledger.isNewerThanPool(uid)) {
                refresher.pool(ledger);
            }
            Optional<Outcome> outcome = ledger.accept(uid).flatMap(member -> claim(ledger, member, lease));
            if (outcome.isPresent()) {
                return outcome.get();
            }
        }
        return ledger.memberOf(uid).<Outcome>map(Served::new).orElseGet(() -> new Waiting(ledger.explain(uid)));
    }

    private Optional<Outcome> claim(Ledger ledger, Member member, Sandbox lease) {
        try {
            PodView claimed = new PodView(api.patchMetadata(member.pod().pod(), member.claimFor(lease)));
            ledger.fetched(claimed);
            return Optional.of(new Served(claimed));
        } catch (KubernetesClientException e) {
            if (Writes.isOutdated(e)) {
                refresher.member(ledger, member);
                return Optional.empty();
            }
            return Optional.of(new Waiting(Reason.POD_REFUSED.because("The claim on the member "
                    + member.pod().name() + " failed: " + Writes.cause(e) + "; it will be tried again")));
        }
    }
}
