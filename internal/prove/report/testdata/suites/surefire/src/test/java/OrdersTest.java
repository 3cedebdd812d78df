import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

class OrdersTest {
  static int counts;
  static int connections;

  @Test
  @DisplayName("placed [cw:TC-1@1]")
  void placed() {}

  @Test
  @DisplayName("totalled [cw:TC-2@1]")
  void totalled() {
    assertEquals(12, 13);
  }

  @Test
  @DisplayName("counted [cw:TC-3@2]")
  void counted() {
    assertEquals(2, ++counts);
  }

  @Test
  void connected() {
    if (++connections < 3) throw new IllegalStateException("no connection");
  }

  @Test
  void refunded() {
    throw new IllegalStateException("no refund");
  }

  @Test
  @Disabled("no returns yet")
  void returned() {}
}
