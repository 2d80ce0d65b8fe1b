package dev.sandglass.controller.status;

import dev.sandglass.api.sandbox.Restored;
import dev.sandglass.controller.kube.Writes;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Tells of a change as an Event, a log line and a count. */
public record EventRecorder(KubernetesClient client, MeterRegistry meters, Clock clock) {
    private static final Logger log = LoggerFactory.getLogger(EventRecorder.class);
    private static final String COMPONENT = "sandglass-controller";
    private static final String NORMAL = "Normal";
    private static final Set<Reason> TOO_BRIEF_FOR_AN_EVENT = Set.of(
            Reason.WAITING_FOR_CLOCK, Reason.POD_NOT_READY, Reason.PAUSING, Reason.RESUMING, Reason.SYNCHRONIZING);

    /** Records a verdict whose reason is not that of the previous conditions, unless it is one that soon passes. */
    public void recordIfNew(HasMetadata resource, Verdict verdict, List<Condition> previous) {
        if (!Verdict.tells(previous, verdict.reason()) && !TOO_BRIEF_FOR_AN_EVENT.contains(verdict.reason())) {
            String type = switch (verdict.reason().kind()) {
                case AS_ASKED, PROGRESS -> NORMAL;
                case TROUBLE, STALLED -> "Warning";
            };
            record(resource, type, verdict.reason().text(), verdict.message());
        }
    }

    public void recordRestore(HasMetadata sandbox, Restored restored) {
        record(sandbox, NORMAL, "Restored", "The sandbox was restored " + restored.describe());
    }

    /** Never fails: the status holds the same news, and a namespace that is being deleted takes no Events. */
    private void record(HasMetadata resource, String type, String reason, String message) {
        String name = Cache.metaNamespaceKeyFunc(resource);
        MDC.put("reason", reason);
        log.info("{} {}: {}: {}", resource.getKind(), name, reason, message);
        MDC.remove("reason");
        meters.counter("sandglass.transitions", "kind", resource.getKind(), "reason", reason)
                .increment();
        try {
            client.resource(event(resource, type, reason, message)).create();
        } catch (KubernetesClientException e) {
            log.warn("Could not record the Event {} of {}: {}", reason, name, Writes.cause(e));
        }
    }

    private Event event(HasMetadata resource, String type, String reason, String message) {
        String now = Conditions.timestamp(clock.instant());
        return new EventBuilder()
                .withNewMetadata()
                .withNamespace(resource.getMetadata().getNamespace())
                .withGenerateName(resource.getMetadata().getName() + "-")
                .endMetadata()
                .withNewInvolvedObject()
                .withApiVersion(resource.getApiVersion())
                .withKind(resource.getKind())
                .withNamespace(resource.getMetadata().getNamespace())
                .withName(resource.getMetadata().getName())
                .withUid(resource.getMetadata().getUid())
                .endInvolvedObject()
                .withType(type)
                .withReason(reason)
                .withMessage(message)
                .withNewSource(COMPONENT, null)
                .withReportingComponent(COMPONENT)
                .withFirstTimestamp(now)
                .withLastTimestamp(now)
                .withCount(1)
                .build();
    }
}
