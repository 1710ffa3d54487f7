<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, or an application would import the parent's versions of Jedis, Netty and JUnit too. -->
  <groupId>io.holdfast</groupId>
  <artifactId>holdfast-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>One version for all of Holdfast's libraries.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>lock-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>lock-jedis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>lock-lettuce</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>lock-redisson-adapter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>lock-jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>lock-memory</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>lock-reactor</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>lock-kotlin</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>lock-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>lock-shedlock</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>lock-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>lock-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <!-- "mvn spotless:apply" visits every module, and fails in one that does not know the plugin. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
