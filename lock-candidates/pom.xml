<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.holdfast</groupId>
    <artifactId>holdfast-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>lock-candidates</artifactId>
  <description>What a lock implements to be measured and put through faults. It has no dependencies.</description>

  <properties>
    <module.name>io.holdfast.candidates</module.name>
  </properties>

  <dependencies>
    <!-- Only compilers read the annotations, so users do not get this. -->
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <scope>provided</scope>
    </dependency>
    <!-- The test sources that all modules share need it. -->
    <dependency>
      <groupId>io.holdfast</groupId>
      <artifactId>lock-core</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <!-- It must find the one enum of the testkit that the API names. -->
          <configuration>
            <sourcepath>${project.build.sourceDirectory}${path.separator}${project.basedir}/../lock-testkit/src/main/java</sourcepath>
            <sourceFileIncludes>
              <include>io/holdfast/candidates/**/*.java</include>
            </sourceFileIncludes>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <!-- The API names one enum of the testkit. Compiling it in spares users the testkit and its libraries. -->
            <configuration>
              <compileSourceRoots>
                <root>${project.build.sourceDirectory}</root>
                <root>${project.basedir}/../lock-testkit/src/main/java</root>
              </compileSourceRoots>
              <includes>
                <include>io/holdfast/candidates/**/*.java</include>
                <include>io/holdfast/testkit/Layout.java</include>
                <include>io/holdfast/testkit/package-info.java</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
