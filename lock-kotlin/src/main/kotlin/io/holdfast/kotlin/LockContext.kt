package io.holdfast.kotlin

import io.holdfast.internal.scope.LockScope
import kotlin.coroutines.AbstractCoroutineContextElement
import kotlin.coroutines.CoroutineContext
import kotlinx.coroutines.reactor.ReactorContext
import reactor.util.context.Context

/**
 * The innermost lock of a coroutine. Reactor's context comes first, because `@Locked` and `ReactorLocks` write only
 * there.
 */
internal fun CoroutineContext.lockScope(): LockScope? =
    (if (hasReactor) ReactorBridge.read(this) else null) ?: this[LockElement]?.scope

/** What to add to this context for work under the scope. */
internal fun CoroutineContext.additionsFor(scope: LockScope): CoroutineContext =
    if (hasReactor) LockElement(scope) + ReactorBridge.write(this, scope) else LockElement(scope)

private val hasReactor = runCatching {
    Class.forName("kotlinx.coroutines.reactor.ReactorContext", false, LockElement::class.java.classLoader)
}
    .isSuccess

private class LockElement(val scope: LockScope) : AbstractCoroutineContextElement(LockElement) {
    companion object Key : CoroutineContext.Key<LockElement>
}

/** A class of its own, which is loaded only if the optional library is there. */
private object ReactorBridge {
    fun read(context: CoroutineContext): LockScope? =
        context[ReactorContext]?.context?.getOrEmpty<LockScope>(LockScope::class.java)?.orElse(null)

    fun write(context: CoroutineContext, scope: LockScope): CoroutineContext =
        ReactorContext((context[ReactorContext]?.context ?: Context.empty()).put(LockScope::class.java, scope))
}
