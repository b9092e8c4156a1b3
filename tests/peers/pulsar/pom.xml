<?xml version="1.0" encoding="UTF-8"?>
<!-- Builds exclaim.jar, and gathers Pulsar's jars beside it for tests/cluster/pulsar_images.py. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.davit.test</groupId>
  <artifactId>exclaim</artifactId>
  <version>1</version>

  <properties>
    <pulsar.version>4.0.8</pulsar.version>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <output>${project.basedir}/../../../build/peers/pulsar</output>
  </properties>

  <!-- Pulsar's pom names these for its connectors. Nothing here is to come from them. -->
  <repositories>
    <repository>
      <id>confluent</id>
      <url>file:///nowhere</url>
      <releases><enabled>false</enabled></releases>
      <snapshots><enabled>false</enabled></snapshots>
    </repository>
    <repository>
      <id>maven.restlet.org</id>
      <url>file:///nowhere</url>
      <releases><enabled>false</enabled></releases>
      <snapshots><enabled>false</enabled></snapshots>
    </repository>
  </repositories>

  <dependencyManagement>
    <dependencies>
      <!-- Gives each library the version that Pulsar was released with. -->
      <dependency>
        <groupId>org.apache.pulsar</groupId>
        <artifactId>pulsar</artifactId>
        <version>${pulsar.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <!-- Not every mirror has this small module at pulsar.version. -->
      <dependency>
        <groupId>org.apache.pulsar</groupId>
        <artifactId>pulsar-opentelemetry</artifactId>
        <version>4.0.7</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <!-- Brings BookKeeper, the metadata stores, package management and the function instance. -->
    <dependency>
      <groupId>org.apache.pulsar</groupId>
      <artifactId>pulsar-broker</artifactId>
      <version>${pulsar.version}</version>
      <exclusions>
        <exclusion>
          <groupId>org.apache.pulsar</groupId>
          <artifactId>jetcd-core-shaded</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.pulsar</groupId>
      <artifactId>pulsar-client-tools</artifactId>
      <version>${pulsar.version}</version>
      <exclusions>
        <exclusion>
          <groupId>org.apache.pulsar</groupId>
          <artifactId>jetcd-core-shaded</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-slf4j2-impl</artifactId>
    </dependency>
  </dependencies>

  <build>
    <directory>${output}</directory>
    <finalName>exclaim</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <configuration>
          <proc>none</proc>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <id>lib</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <!-- Large, and never loaded here. -->
              <excludeGroupIds>io.kubernetes</excludeGroupIds>
              <excludeArtifactIds>grpc-xds,bouncy-castle-bc</excludeArtifactIds>
              <prependGroupId>true</prependGroupId>
              <outputDirectory>${output}/lib</outputDirectory>
            </configuration>
          </execution>
          <execution>
            <id>instance</id>
            <phase>package</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.pulsar</groupId>
                  <artifactId>pulsar-functions-runtime-all</artifactId>
                  <version>${pulsar.version}</version>
                  <destFileName>java-instance.jar</destFileName>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${output}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
