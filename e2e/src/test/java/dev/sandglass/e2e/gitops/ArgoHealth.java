package dev.sandglass.e2e.gitops;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.devtool.host.Project;
import java.nio.file.Path;
import org.luaj.vm2.Globals;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.compiler.LuaC;
import org.luaj.vm2.lib.BaseLib;

/** Runs a health check as Argo CD does: with the resource as {@code obj}, and no library for strings. */
record ArgoHealth(String status, String message) {
    static final Path PATCH = Project.find().resolve("examples/gitops/argocd-health.yaml");

    /** Takes the check for the resource's kind from Argo CD's ConfigMap. */
    static ArgoHealth of(JsonNode resource, JsonNode configMap) {
        String key = "resource.customizations.health.sandglass.dev_"
                + resource.get("kind").asText();
        Globals lua = new Globals();
        lua.load(new BaseLib());
        LuaC.install(lua);
        lua.set("obj", toLua(resource));
        LuaValue health = lua.load(configMap.get("data").get(key).asText()).call();
        return new ArgoHealth(
                health.get("status").checkjstring(), health.get("message").checkjstring());
    }

    private static LuaValue toLua(JsonNode value) {
        if (value.isArray()) {
            return LuaValue.listOf(value.valueStream().map(ArgoHealth::toLua).toArray(LuaValue[]::new));
        }
        if (value.isObject()) {
            LuaTable table = new LuaTable();
            value.forEachEntry((name, field) -> table.set(name, toLua(field)));
            return table;
        }
        return value.isNumber() ? LuaValue.valueOf(value.asDouble()) : LuaValue.valueOf(value.asText());
    }
}
