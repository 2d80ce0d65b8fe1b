package dev.sandglass.devtool.tools;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** A program that a cluster needs, and how to tell a copy that will do. */
public enum Tool {
    KUBECTL("Client Version: v1\\.3[345]\\.\\d+$", "version", "--client"),
    HELM("^v(3\\.(1[7-9]|[2-9]\\d)|4\\.\\d+)\\.", "version", "--short"),
    ETCD("etcd Version: 3\\.(4\\.(1[6-9]|[2-9]\\d)|[56]\\.)", "--version"),
    KUBE_APISERVER,
    KUBE_CONTROLLER_MANAGER,
    KUBE_SCHEDULER,
    KUBELET,
    KUBE_PROXY,
    RUNC("^runc version 1\\.[1-9]", "--version"),
    /** It only has to fetch the toolchain that {@code build-pinned.sh} names. */
    GO("^go version go1\\.(2[1-9]|[3-9]\\d)", "version"),
    BUSYBOX("^BusyBox v1\\.(3[5-9]|[4-9]\\d)", "--help"),
    PROMTOOL("^promtool, version (2\\.[4-9]\\d|[3-9]\\.)", "--version"),
    /** SeaweedFS, the S3 server of the tests. */
    WEED("^version \\S+ 4\\.(1[89]|[2-9]\\d)", "version");

    private final Pattern suitableVersion;
    private final String versionArguments;

    /** A part of Kubernetes itself. */
    Tool() {
        this("^Kubernetes v1\\.34\\.\\d+$", "--version");
    }

    Tool(String suitableVersion, String... versionArguments) {
        this.suitableVersion = Pattern.compile(suitableVersion, Pattern.MULTILINE);
        this.versionArguments = String.join(" ", versionArguments);
    }

    public String fileName() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    List<String> versionArguments() {
        return List.of(versionArguments.split(" ", -1));
    }

    boolean accepts(String versionOutput) {
        return suitableVersion.matcher(versionOutput).find();
    }
}
