package dev.sandglass.e2e.cluster;

import dev.sandglass.e2e.host.Command;
import dev.sandglass.e2e.host.Project;
import dev.sandglass.e2e.tools.Tool;
import dev.sandglass.e2e.tools.Tools;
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
                .env("KUBECACHEDIR", Project.find().resolve("e2e/target/kubectl-cache"));
    }
}
