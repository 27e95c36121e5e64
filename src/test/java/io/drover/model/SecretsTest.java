package io.drover.model;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            To[http://h/?authPassword=a,b&x=1]          | To[http://h/?authPassword=xxxxxx&x=1]
            ftp:h?password=RAW(a&b)c)&x=1               | ftp:h?password=xxxxxx&x=1
            jdbc:sqlserver://h;PWD={a;b};x=1            | jdbc:sqlserver://h;PWD=xxxxxx;x=1
            https://me:a@b@h:8443/                      | https://me:xxxxxx@h:8443/
            jdbc:oracle:thin:me/abc@h                   | jdbc:oracle:thin:me/xxxxxx@h
            <constant>Bearer abcd1234</constant>        | <constant>Bearer xxxxxx</constant>
            required username="me" password="a b";      | required username="me" password="xxxxxx";
            """)
    void aSecretThatIsWrittenOutIsMasked(String text, String masked) {
        assertThat(Secrets.mask(text)).isEqualTo(masked);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ftp:h?password={{env:FTP_PASSWORD}}", "http://h:8080/a@b", "Basic authentication failed"})
    void otherTextStays(String text) {
        assertThat(Secrets.mask(text)).isEqualTo(text);
    }
}
