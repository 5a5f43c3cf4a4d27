<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.meerkat</groupId>
    <artifactId>meerkat-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>clustering-service</artifactId>

  <dependencies>
    <dependency>
      <groupId>io.meerkat</groupId>
      <artifactId>service-support</artifactId>
    </dependency>
  </dependencies>
</project>
