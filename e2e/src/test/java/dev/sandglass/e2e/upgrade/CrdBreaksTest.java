package dev.sandglass.e2e.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CrdBreaksTest {
    private static final YAMLMapper YAML = new YAMLMapper();
    private static final String CRD = """
            metadata: {name: boxes}
            spec:
              group: example.com
              scope: Namespaced
              names: {kind: Box, plural: boxes, singular: box, shortNames: [bx], categories: [all]}
              versions:
                - name: v1
                  served: true
                  additionalPrinterColumns: [{name: Size, jsonPath: .spec.size, type: integer}]
                  selectableFields: [{jsonPath: .spec.size}]
                  subresources: {status: {}, scale: {specReplicasPath: .spec.size}}
                  schema: {openAPIV3Schema: {properties: {spec: {SPEC}}}}
            """;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [bx]                | [b, bx]              |
            [{name: Size        | [{name: Age}, {name: Size |
            versions:           | "versions:\\n    - {name: v2, served: true}" |
            name: v1            | name: v2             | boxes/v1 is no longer served
            served: true        | served: false        | boxes/v1 is no longer served
            Namespaced          | Cluster              | boxes changed scope from Namespaced to Cluster
            singular: box       | singular: crate      | boxes changed names/singular from box to crate
            [bx]                | [b]                  | boxes lost the short name bx
            [all]               | []                   | boxes lost the category all
            name: Size          | name: Count          | boxes/v1 lost the column Size
            type: integer       | type: string         | boxes/v1 changed column Size type from integer to string
            type: integer       | type: integer, priority: 1 | boxes/v1 changed column Size priority from nothing to 1
            status: {},         | ""                   | boxes/v1 changed subresource status from {} to nothing
            Path: .spec.size}}  | Path: .spec.warm}}   | boxes/v1 changed subresource scale from
            [{jsonPath: .spec.size}] | []              | boxes/v1 lost the selectable field
            """, quoteCharacter = '"')
    void namesVersionsColumnsAndSubresourcesMayOnlyBeAdded(String text, String replacement, String expected)
            throws JsonProcessingException {
        assertThat(CRD).contains(text);

        assertBreak(CRD, CRD.replace(text, replacement.translateEscapes()), expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            description: a                     | description: b
            properties: {a: {}}                | properties: {a: {}, b: {required: [c], x-kubernetes-validations: [{rule: x}]}}
            required: [a, b]                   | required: [b]
            enum: [A]                          | enum: [B, A]
            enum: [A], pattern: a, format: date | description: a
            maximum: 9, minimum: 1             | maximum: 10, minimum: 0
            maximum: 9                         | maximum: 9.0
            maxLength: 9, minItems: 1          | description: a
            exclusiveMinimum: true             | nullable: true
            x-kubernetes-validations: [{rule: x, message: a}, {rule: y}] | x-kubernetes-validations: [{rule: x, message: b}]
            """)
    void schemaMayTakeMore(String released, String current) throws JsonProcessingException {
        assertBreak(CRD.replace("SPEC", released), CRD.replace("SPEC", current), null);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            properties: {a: {}}          | properties: {b: {}}           | .spec lost the field a
            properties: {a: {}}          | title: a                      | .spec lost the field a
            required: [a]                | required: [a, b]              | .spec now requires b
            title: a                     | required: [a]                 | .spec now requires a
            type: string                 | type: integer                 | .spec changed type from string to integer
            anyOf: [{type: string}]      | anyOf: [{type: integer}]      | .spec changed anyOf
            enum: [A, B]                 | enum: [A, C]                  | .spec lost the enum value B
            title: a                     | enum: [A]                     | .spec changed enum from nothing
            maximum: 9                   | maximum: 8.5                  | .spec changed maximum from 9 to 8.5
            minimum: 0                   | minimum: 1                    | .spec changed minimum from 0 to 1
            maxLength: 9                 | maxLength: 8                  | .spec changed maxLength
            title: a                     | minLength: 1                  | .spec changed minLength from nothing to 1
            title: a                     | maxItems: 64                  | .spec changed maxItems from nothing to 64
            maxProperties: 9             | maxProperties: 8              | .spec changed maxProperties
            title: a                     | exclusiveMaximum: true        | .spec changed exclusiveMaximum
            pattern: a+                  | pattern: a                    | .spec changed pattern from a+ to a
            title: a                     | format: date                  | .spec changed format
            default: 1                   | default: 2                    | .spec changed default from 1 to 2
            default: 1                   | title: a                      | .spec changed default from 1 to nothing
            title: a                     | default: 1                    | .spec changed default from nothing to 1
            nullable: true               | title: a                      | .spec changed nullable
            title: a                     | x-kubernetes-list-type: set   | .spec changed x-kubernetes-list-type
            items: {properties: {a: {}}} | items: {}                     | .spec[*] lost the field a
            additionalProperties: {}     | additionalProperties: {maxLength: 1} | .spec[*] changed maxLength
            additionalProperties: {}     | title: a                      | .spec changed additionalProperties
            properties: {a: {minimum: 0}} | properties: {a: {minimum: 1}} | .spec.a changed minimum
            x-kubernetes-preserve-unknown-fields: true | title: a        | .spec changed x-kubernetes-preserve
            title: a                     | x-kubernetes-validations: [{rule: x}] | .spec has the new rule x
            x-kubernetes-validations: [{rule: x}] | x-kubernetes-validations: [{rule: y}] | .spec has the new rule y
            x-kubernetes-validations: [{rule: x}] | x-kubernetes-validations: [{rule: x, optionalOldSelf: true}] \
                | .spec has the new rule x (also on creation)
            properties: {podTemplate: {properties: {spec: {}}}} \
                | properties: {podTemplate: {properties: {spec: {properties: {volumes: {}}}}}} \
                | .spec.podTemplate.spec now has a schema for volumes
            """)
    void schemaMayNotTakeLess(String released, String current, String expected) throws JsonProcessingException {
        assertBreak(CRD.replace("SPEC", released), CRD.replace("SPEC", current), "boxes/v1" + expected);
    }

    private static void assertBreak(String released, String current, String expected) throws JsonProcessingException {
        List<String> breaks = CrdBreaks.between(YAML.readTree(released), YAML.readTree(current));
        if (expected == null) {
            assertThat(breaks).isEmpty();
        } else {
            assertThat(breaks).singleElement().asString().startsWith(expected);
        }
    }
}
