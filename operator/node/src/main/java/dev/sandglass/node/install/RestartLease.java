package dev.sandglass.node.install;

import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseSpec;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseSpecBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.Clock;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns by a Lease in the agent's namespace. It is never renewed, as the API server may be away for the whole turn. */
public final class RestartLease implements RestartTurns {
    private static final Logger LOG = LoggerFactory.getLogger(RestartLease.class);
    private static final String NAME = "sandglass-restart";
    /** Enough for a restart, and another with the old file. */
    private static final Duration TURN = Duration.ofMinutes(10);

    private final KubernetesClient client;
    private final String nodeName;
    private final Clock clock;
    // An earlier agent of this node may have died in its turn.
    private boolean mayHold = true;

    public RestartLease(KubernetesClient client, String nodeName, Clock clock) {
        this.client = client;
        this.nodeName = nodeName;
        this.clock = clock;
    }

    @Override
    public void take() throws IOException {
        Lease lease = client.leases().withName(NAME).get();
        Optional<String> other = holder(lease).filter(holder -> !holder.equals(nodeName));
        if (other.isPresent()) {
            throw new WaitingException(other.get());
        }
        mayHold = true;
        LeaseSpec turn = new LeaseSpecBuilder()
                .withHolderIdentity(nodeName)
                .withRenewTime(ZonedDateTime.now(clock))
                .withLeaseDurationSeconds((int) TURN.toSeconds())
                .build();
        try {
            if (lease == null) {
                client.resource(new LeaseBuilder()
                                .withNewMetadata()
                                .withName(NAME)
                                .endMetadata()
                                .withSpec(turn)
                                .build())
                        .create();
            } else {
                update(lease, turn);
            }
        } catch (KubernetesClientException e) {
            if (e.getCode() == HttpURLConnection.HTTP_CONFLICT) {
                throw new WaitingException("another node");
            }
            throw e;
        }
    }

    @Override
    public void end() {
        if (!mayHold) {
            return;
        }
        try {
            Lease lease = client.leases().withName(NAME).get();
            if (holder(lease).filter(nodeName::equals).isPresent()) {
                update(lease, new LeaseSpec());
            }
            mayHold = false;
        } catch (KubernetesClientException e) {
            LOG.warn("Cannot give up the Lease {} yet: {}", NAME, e.getMessage());
        }
    }

    private void update(Lease lease, LeaseSpec spec) {
        lease.setSpec(spec);
        client.resource(lease).update();
    }

    private Optional<String> holder(@Nullable Lease lease) {
        return Optional.ofNullable(lease)
                .map(Lease::getSpec)
                .filter(spec -> spec.getRenewTime() != null
                        && spec.getRenewTime().toInstant().plus(TURN).isAfter(clock.instant()))
                .map(LeaseSpec::getHolderIdentity);
    }
}
