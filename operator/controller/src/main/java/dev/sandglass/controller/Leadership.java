package dev.sandglass.controller;

import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfiguration;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfigurationBuilder;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This process's part in the election. A container that restarts has the same identity, and leads again at once. */
record Leadership(KubernetesClient client, String namespace, String identity) {
    private static final Logger log = LoggerFactory.getLogger(Leadership.class);
    private static final String LEASE = "sandglass-controller";

    LeaderElectionConfiguration configuration() {
        // Twice the usual times: losing the lease ends the process, which a slow API server should not cause.
        return LeaderElectionConfigurationBuilder.aLeaderElectionConfiguration(LEASE)
                .withLeaseNamespace(namespace)
                .withIdentity(identity)
                .withLeaseDuration(Duration.ofSeconds(30))
                .withRenewDeadline(Duration.ofSeconds(20))
                .withRetryPeriod(Duration.ofSeconds(2))
                .build();
    }

    /** Spares the next leader the wait for the lease to run out. Call it only after the last reconcile. */
    void resign() {
        try {
            Lease lease = client.leases().inNamespace(namespace).withName(LEASE).get();
            if (lease != null && identity.equals(lease.getSpec().getHolderIdentity())) {
                lease.getSpec().setHolderIdentity("");
                lease.getSpec().setLeaseDurationSeconds(1);
                client.resource(lease).update();
            }
        } catch (KubernetesClientException e) {
            log.warn("Could not give up the lease, so it will run out: {}", e.getMessage());
        }
    }
}
