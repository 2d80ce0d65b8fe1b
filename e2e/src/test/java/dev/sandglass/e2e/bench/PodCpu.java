package dev.sandglass.e2e.bench;

import dev.sandglass.e2e.harness.TestCluster;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;

/** The CPU time in each pod's cgroup on a node. For a sandbox that is its sentry, guest, gofers and stand-ins. */
record PodCpu(Map<String, Duration> byUid) {
    /** Prints a pod's UID and its nanoseconds, under cgroup v1 or v2. */
    private static final String SCRIPT = """
            cd /sys/fs/cgroup; test -e cgroup.controllers || cd cpuacct
            for pod in $(find kubepods -maxdepth 2 -type d -name 'pod*'); do
              echo ${pod##*/pod} $(cat $pod/cpuacct.usage 2>/dev/null || sed -n 's/^usage_usec \\(.*\\)/\\1000/p' $pod/cpu.stat)
            done
            """;

    static PodCpu on(TestCluster cluster, String node) {
        return new PodCpu(cluster.sh(node, SCRIPT)
                .lines()
                .map(line -> line.split(" ", -1))
                .collect(Collectors.toMap(words -> words[0], words -> Duration.ofNanos(Long.parseLong(words[1])))));
    }
}
