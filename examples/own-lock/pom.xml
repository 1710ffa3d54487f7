<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>com.example</groupId>
  <artifactId>job-lock</artifactId>
  <version>1.0</version>
  <description>An in-house lock with a bug, packed for Holdfast's rig.</description>

  <properties>
    <holdfast.version>0.1.0-SNAPSHOT</holdfast.version>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <!-- The rig brings this, and with it Jedis, Lettuce and Redisson. -->
    <dependency>
      <groupId>io.holdfast</groupId>
      <artifactId>lock-candidates</artifactId>
      <version>${holdfast.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>job-lock</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
    </plugins>
  </build>
</project>
