/** What every run needs beside its servers: child JVMs and the protected resource. */
@NullMarked
package io.holdfast.chaos.rig;

import org.jspecify.annotations.NullMarked;
