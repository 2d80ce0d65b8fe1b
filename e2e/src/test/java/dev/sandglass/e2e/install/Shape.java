package dev.sandglass.e2e.install;

import dev.sandglass.devtool.local.Stack;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How one family of clusters lays out containerd's files and starts it, as its source or its manual has it.
 *
 * @param start the script of its unit
 * @param home the file that should get the handler
 */
record Shape(String name, String unit, String socket, Map<String, String> files, String start, String home) {
    static final String CONFIG = "/etc/containerd/config.toml";
    static final String DROP_INS = "/etc/containerd/conf.d/";

    static List<Shape> all(Stack stack) {
        boolean current = stack == Stack.CURRENT;
        String usual = usual(stack);
        String k3s = "/var/lib/rancher/k3s/agent/etc/containerd/";
        String moved = "/var/data/agent/etc/containerd/";
        String template = current ? "config-v3.toml.tmpl" : "config.toml.tmpl";
        List<Shape> shapes = new ArrayList<>(List.of(
                standard("kubeadm with no file", Map.of(), CONFIG),
                standard("a file of comments", Map.of(CONFIG, "# nothing yet"), CONFIG),
                standard("a file with no version", Map.of(CONFIG, "oom_score = 0\n"), CONFIG),
                standard("kind, and GKE", Map.of(CONFIG, settings(2, 2)), CONFIG),
                standard("EKS", Map.of(CONFIG, usual), CONFIG),
                standard(
                        "CRLF with an open last line",
                        Map.of(CONFIG, usual.strip().replace("\n", "\r\n")),
                        CONFIG),
                // In containerd 1.x, a drop-in would replace all of the CRI plugin's settings.
                standard(
                        "a folder of drop-ins",
                        Map.of(CONFIG, "imports = ['conf.d/*.toml']\n" + usual),
                        current ? DROP_INS + "sandglass.toml" : CONFIG),
                k3s("k3s", "k3s", k3s, usual, Map.of(), template),
                k3s(
                        "k3s that imports drop-ins",
                        "k3s-agent",
                        k3s,
                        "imports = ['" + k3s + "config-v3.toml.d/*.toml']\n" + usual,
                        Map.of(),
                        current ? "config-v3.toml.d/sandglass.toml" : template),
                k3s(
                        "RKE2 in another folder, with a template of its own under the older name",
                        "rke2-server",
                        moved,
                        usual,
                        Map.of(moved + "config.toml.tmpl", "{{ template \"base\" . }}\n[debug]\nlevel = 'info'"),
                        "config.toml.tmpl"),
                k0s(stack),
                microK8s()));
        if (current) {
            shapes.add(standard("AKS", Map.of(CONFIG, settings(2, 3)), CONFIG));
            shapes.add(new Shape(
                    "version 4, in another file and at another socket",
                    "containerd",
                    "/run/other/cri.sock",
                    Map.of(
                            CONFIG,
                            "version = 2\n",
                            "/etc/other.toml",
                            settings(4, 3)
                                    + "[plugins.'io.containerd.server.v1.grpc']\naddress = '/run/other/cri.sock'\n"),
                    "exec containerd -c /etc/other.toml",
                    "/etc/other.toml"));
        }
        return shapes;
    }

    static String usual(Stack stack) {
        return stack == Stack.CURRENT ? settings(3, 3) : settings(2, 2);
    }

    private static String settings(int version, int names) {
        return """
                # Written by the distribution.
                version = %d
                [plugins.'%2$s'.containerd]
                  default_runtime_name = 'main'
                [plugins.'%2$s'.containerd.runtimes.main]
                  runtime_type = 'io.containerd.runc.v2'
                [plugins.'%2$s'.cni]
                  conf_dir = '/etc/networks.d'
                """.formatted(version, names == 2 ? "io.containerd.grpc.v1.cri" : "io.containerd.cri.v1.runtime");
    }

    static Shape standard(String name, Map<String, String> files, String home) {
        return new Shape(name, "containerd", "/run/containerd/containerd.sock", files, "exec containerd", home);
    }

    /** k3s hides containerd's command line, so the file is found by the default path, through a link. */
    static Shape k3s(String name, String unit, String folder, String base, Map<String, String> own, String home) {
        Map<String, String> files = new HashMap<>(own);
        files.put("/var/base", "root = '%s'\n%s".formatted(folder.replace("/etc/containerd/", "/containerd"), base));
        String socket = "/run/k3s/containerd/containerd.sock";
        return new Shape(name, unit, socket, files, """
                mkdir -p %1$s /etc/containerd && cd %1$s && ln -sf %1$sconfig.toml %2$s
                cp /var/base config.toml
                for template in config.toml.tmpl config-v3.toml.tmpl; do
                  [ ! -e $template ] || sed -e '/^{{ template "base" . }}/{r /var/base' -e 'd}' $template >config.toml
                done
                exec containerd --address %3$s""".formatted(folder, CONFIG, socket), folder + home);
    }

    /** It restarts containerd when a drop-in changes. With containerd 1.x, it merges them into one file first. */
    private static Shape k0s(Stack stack) {
        String imports = stack == Stack.CURRENT
                ? "version = 3\nimports = ['/etc/k0s/containerd.d/*.toml']\n"
                : "version = 2\nimports = ['/run/k0s/containerd-cri.toml']\n";
        return new Shape(
                "k0s",
                "supervised",
                "/run/k0s/containerd.sock",
                Map.of("/etc/k0s/containerd.toml", imports, "/var/base", usual(stack)),
                """
                mkdir -p /run/k0s /etc/k0s/containerd.d
                drop_ins() { cat /etc/k0s/containerd.d/*.toml 2>/dev/null; }
                seen=$(drop_ins)
                { cat /var/base; echo "$seen" | grep -v '^version'; } >/run/k0s/containerd-cri.toml
                { while [ "$(drop_ins)" = "$seen" ]; do sleep 0.2; done; kill $$; } &
                exec containerd --address=/run/k0s/containerd.sock --config=/etc/k0s/containerd.toml""",
                "/etc/k0s/containerd.d/sandglass.toml");
    }

    private static Shape microK8s() {
        String folder = "/var/snap/microk8s/7000/args/";
        String socket = "/var/snap/microk8s/common/run/containerd.sock";
        return new Shape(
                "MicroK8s",
                "snap.microk8s.daemon-containerd",
                socket,
                Map.of(folder + "containerd-template.toml", settings(2, 2).replace("io.containerd.runc.v2", "${TYPE}")),
                """
                sed 's/${TYPE}/io.containerd.runc.v2/' %1$scontainerd-template.toml >%1$scontainerd.toml
                exec containerd --config %1$scontainerd.toml --address %2$s""".formatted(folder, socket),
                folder + "containerd-template.toml");
    }

    @Override
    public String toString() {
        return name;
    }
}
