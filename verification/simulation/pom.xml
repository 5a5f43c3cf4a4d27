<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.meerkat</groupId>
    <artifactId>meerkat-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>simulation</artifactId>

  <dependencies>
    <!-- Brings in the services. In a parallel build, it also keeps their tests from running beside this one. -->
    <dependency>
      <groupId>io.meerkat</groupId>
      <artifactId>standalone</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.meerkat</groupId>
      <artifactId>receiver-service</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.meerkat</groupId>
      <artifactId>decider-service</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.meerkat</groupId>
      <artifactId>producer-service</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.meerkat</groupId>
      <artifactId>forwarder-service</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.meerkat</groupId>
      <artifactId>service-support</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.meerkat</groupId>
      <artifactId>producer-service</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.meerkat</groupId>
      <artifactId>forwarder-service</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.google.jimfs</groupId>
      <artifactId>jimfs</artifactId>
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
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>${test.jvm} ${test.jit} -Xmx1g</argLine>
          <redirectTestOutputToFile>false</redirectTestOutputToFile>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
