<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sandglass</groupId>
    <artifactId>sandglass-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>sandglass-e2e</artifactId>
  <description>End-to-end tests and benchmarks.</description>

  <properties>
    <!-- The tiers of the Makefile set this. Empty means every class. -->
    <sandglass.tags/>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.sandglass</groupId>
      <artifactId>sandglass-api</artifactId>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-client</artifactId>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-httpclient-jdk</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.sandglass</groupId>
      <artifactId>sandglass-devtool</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <!-- The agent's storage is tested here, where the S3 server is. -->
    <dependency>
      <groupId>dev.sandglass</groupId>
      <artifactId>sandglass-node</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>io.fabric8</groupId>
          <artifactId>kubernetes-httpclient-okhttp</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.sandglass</groupId>
      <artifactId>sandglass-client</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers-k3s</artifactId>
      <version>2.0.5</version>
      <scope>test</scope>
    </dependency>
    <!-- Runs the health checks for Argo CD. -->
    <dependency>
      <groupId>org.luaj</groupId>
      <artifactId>luaj-jse</artifactId>
      <version>3.0.1</version>
      <scope>test</scope>
    </dependency>
    <!-- Finds the manual's links and anchors. -->
    <dependency>
      <groupId>org.commonmark</groupId>
      <artifactId>commonmark-ext-heading-anchor</artifactId>
      <version>0.33.0</version>
      <scope>test</scope>
    </dependency>
    <!-- Compares the client's API with the release's. -->
    <dependency>
      <groupId>com.github.siom79.japicmp</groupId>
      <artifactId>japicmp</artifactId>
      <version>0.27.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <failIfNoTests>true</failIfNoTests>
          <groups>${sandglass.tags}</groups>
          <!-- agent.jar's manifest would bring the agent's HTTP client, beside the one that the Java client ships with. -->
          <classpathDependencyExcludes>dev.sandglass:sandglass-node</classpathDependencyExcludes>
          <additionalClasspathElements>${project.basedir}/../operator/node/target/classes</additionalClasspathElements>
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
          <!-- For the test that builds a user's project as this build is built. -->
          <systemPropertyVariables>
            <sandglass.maven.home>${maven.home}</sandglass.maven.home>
            <sandglass.maven.repository>${settings.localRepository}</sandglass.maven.repository>
          </systemPropertyVariables>
          <properties>
            <!-- Each class has a thread, and the harness says when it is its turn. A class's own tests run one by one. -->
            <configurationParameters>
              junit.jupiter.execution.parallel.enabled = true
              junit.jupiter.execution.parallel.mode.default = same_thread
              junit.jupiter.execution.parallel.mode.classes.default = concurrent
              junit.jupiter.execution.parallel.config.strategy = fixed
              junit.jupiter.execution.parallel.config.fixed.parallelism = 100
              junit.jupiter.execution.parallel.config.fixed.max-pool-size = 100
              junit.jupiter.testclass.order.default = org.junit.jupiter.api.ClassOrderer$OrderAnnotation
              junit.jupiter.execution.timeout.default = 10m
            </configurationParameters>
          </properties>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
