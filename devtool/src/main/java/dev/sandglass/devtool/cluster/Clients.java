package dev.sandglass.devtool.cluster;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.tools.Tool;
import dev.sandglass.devtool.tools.Tools;
import java.nio.file.Path;

/** kubectl and helm, aimed at one cluster. */
public record Clients(Tools tools, Path kubeconfig) {
    public Command kubectl(String... arguments) {
        return client(Tool.KUBECTL, arguments);
    }

    public Command helm(String... arguments) {
        return client(Tool.HELM, arguments);
    }

    /** Helm 4 applies on the server's side, and waits for custom resources too. */
    public boolean hasHelm4() {
        return helm("version", "--short").output().startsWith("v4");
    }

    private Command client(Tool tool, String... arguments) {
        return Command.of(tools.path(tool))
                .with((Object[]) arguments)
                .env("KUBECONFIG", kubeconfig)
                .env("KUBECACHEDIR", Project.find().resolve("devtool/target/kubectl-cache"));
    }
}
