/** {@code mode: cdc}: installs triggers, and takes what they capture to a database, to Kafka and to routes. */
@NullMarked
package io.drover.cdc;

import org.jspecify.annotations.NullMarked;
