package dev.sandglass.client.internal.guest;

import dev.sandglass.client.internal.Resource;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One client's sessions: at most one for a container, from its second command until it has been idle for a while. */
public final class Sessions {
    private static final Duration LONGEST_IDLE = Duration.ofSeconds(30);

    /** A pod that is being deleted may still run beside its successor of the same name, but not at the same address. */
    record Place(
            String sandbox,
            String pod,
            String address,
            @Nullable String container) {
        static Place of(Resource sandbox, @Nullable String container) {
            return new Place(sandbox.uid(), sandbox.text("/status/podName"), sandbox.text("/status/podIP"), container);
        }
    }

    private static final class Slot {
        @Nullable
        Session idle;

        boolean taken;
        /** Until the slot is swept away. */
        boolean refused;

        long lastUse = System.nanoTime();
    }

    private final Map<Place, Slot> slots = new HashMap<>();
    private boolean enabled;
    private boolean sweepIsDue;

    public synchronized void enable() {
        enabled = true;
    }

    /** Asks a sandbox's idle sessions whether they still answer, so that the answer travels while the Sandbox is read. */
    public synchronized void askAhead(Resource sandbox) {
        slots.forEach((place, slot) -> {
            if (slot.idle != null && place.sandbox().equals(sandbox.uid())) {
                slot.idle.ask();
            }
        });
    }

    /** Null if the command needs an exec of its own. Otherwise {@link #giveBack} must follow. */
    @Nullable
    Session take(Place place, Supplier<ExecAttempt.Connector> connector) throws InterruptedException {
        Slot slot;
        Session session;
        synchronized (this) {
            slot = claim(place);
            if (slot == null) {
                return null;
            }
            session = slot.idle;
            slot.idle = null;
        }
        boolean usable = false;
        boolean refused = false;
        try {
            usable = session != null && session.isUsable();
            if (!usable) {
                if (session != null) {
                    session.close();
                }
                session = new Session(connector.get());
                usable = session.isUsable();
                refused = !usable;
            }
        } catch (ExecutionException e) {
            // The command's own exec either gets through or tells why.
            refused = true;
        } finally {
            if (!usable) {
                free(slot, refused);
                if (session != null) {
                    session.close();
                }
            }
        }
        return usable ? session : null;
    }

    void giveBack(Place place, Session session) {
        synchronized (this) {
            Slot slot = slots.get(place);
            if (slot != null && slot.taken) {
                free(slot, false);
                if (!session.tether.isCut()) {
                    slot.idle = session;
                    return;
                }
            }
        }
        session.close();
    }

    /** A session that is in use closes after its command. */
    public void close(Resource sandbox) {
        closeIf(entry -> entry.getKey().sandbox().equals(sandbox.uid()));
    }

    void close() {
        synchronized (this) {
            enabled = false;
        }
        closeIf(entry -> true);
    }

    private synchronized @Nullable Slot claim(Place place) {
        if (!enabled) {
            return null;
        }
        Slot slot = slots.putIfAbsent(place, new Slot());
        sweepLater();
        if (slot == null || slot.taken || slot.refused) {
            return null;
        }
        slot.taken = true;
        return slot;
    }

    private synchronized void free(Slot slot, boolean refused) {
        slot.taken = false;
        slot.refused = refused;
        slot.lastUse = System.nanoTime();
    }

    private synchronized void sweepLater() {
        if (!sweepIsDue && !slots.isEmpty()) {
            sweepIsDue = true;
            CompletableFuture.delayedExecutor(LONGEST_IDLE.toSeconds() / 6, TimeUnit.SECONDS)
                    .execute(this::sweep);
        }
    }

    private synchronized void sweep() {
        sweepIsDue = false;
        closeIf(entry ->
                !entry.getValue().taken && System.nanoTime() - entry.getValue().lastUse > LONGEST_IDLE.toNanos());
        sweepLater();
    }

    private synchronized void closeIf(Predicate<Map.Entry<Place, Slot>> condition) {
        List<Place> places = slots.entrySet().stream()
                .filter(condition)
                .map(Map.Entry::getKey)
                .toList();
        for (Place place : places) {
            Slot slot = slots.remove(place);
            if (slot != null && slot.idle != null) {
                slot.idle.close();
            }
        }
    }
}
