package dev.sandglass.node.install;

import dev.sandglass.api.node.Names;
import java.nio.file.Path;

/**
 * The runtime handler that containerd needs.
 *
 * @param systemdCgroup as in the node's default runtime, because the kubelet names cgroups in one way for all
 */
record Handler(Path launcher, boolean systemdCgroup) {
    static final String SHIM = "io.containerd.runc.v2";
    static final String POD_ANNOTATIONS = Names.PREFIX + "*";
    static final String STATE_FOLDER = "/run/containerd/sandglass";
}
