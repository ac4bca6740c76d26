<!-- The Neo4j Community server that tests start, from its makers' artifacts on Maven Central. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>kgbuild</groupId>
  <artifactId>test-neo4j</artifactId>
  <version>1</version>
  <properties>
    <neo4j.version>5.26.30</neo4j.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>neo4j</artifactId>
      <version>${neo4j.version}</version>
      <exclusions>
        <!-- Neo4j 2026 reads Parquet with a version of this that Maven Central lacks. -->
        <exclusion>
          <groupId>blue.strategic.parquet</groupId>
          <artifactId>parquet-floor</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
